// Asynchronous copies that a group makes together.
#pragma once

#include "../cooperative_groups.h"
#include "../cuda/pipeline"

namespace cooperative_groups {

template <class Group, class T, class Bytes>
void memcpy_async(const Group& group, T* to, const T* from, Bytes bytes) {
  cuda::detail::copy_share(group, to, from, bytes);
  assay::lanes::abi::commit_copies();
}

template <class Group, class T>
void memcpy_async(const Group& group, T* to, std::size_t room, const T* from, std::size_t count) {
  memcpy_async(group, to, from, (room < count ? room : count) * sizeof(T));
}

template <unsigned groups_left, class Group>
void wait_prior(const Group& group) {
  assay::lanes::abi::finish_copies(groups_left);
  group.sync();
}

template <class Group>
void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups

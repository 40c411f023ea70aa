// Collects a compiled file's blocks while it loads.
#pragma once

#include <assay/detail/abi.hpp>
#include <assay/problem.hpp>

namespace assay::detail {

// Hidden, or the dynamic linker would give every loaded file the same list.
__attribute__((visibility("hidden"))) inline const Block* newest_block = nullptr;

class __attribute__((visibility("hidden"))) Registration {
 public:
  Registration(const char* problem, BlockKind kind, void (*declare)(Declarations&)) noexcept
      : block_{abi_version, problem, kind, declare, newest_block} {
    newest_block = &block_;
  }

 private:
  Block block_;
};

template <void (*body)(Problem&)>
void declare_with(Declarations& declarations) {
  Problem problem(declarations);
  body(problem);
}

}  // namespace assay::detail

extern "C" __attribute__((used, visibility("default"))) inline const assay::detail::Block*
assay_newest_block() {
  return assay::detail::newest_block;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `problem` names a parameter.
#define ASSAY_DETAIL_BLOCK(name, problem, kind, id) \
  ASSAY_DETAIL_NUMBERED_BLOCK(#name, problem, kind, id)
#define ASSAY_DETAIL_NUMBERED_BLOCK(name, problem, kind, id)                                     \
  static void assay_body_##id(::assay::Problem&);                                                \
  static const ::assay::detail::Registration assay_registration_##id(                            \
      name, ::assay::detail::BlockKind::kind, &::assay::detail::declare_with<&assay_body_##id>); \
  static void assay_body_##id(::assay::Problem& problem)
// NOLINTEND(bugprone-macro-parentheses)

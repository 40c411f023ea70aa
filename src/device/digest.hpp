// A quick hash of memory that can be summed in any order. It finds accidents, not forgeries.
#pragma once

#include "device/elements.hpp"

namespace assay {

/// A region as aligned 8-byte words, with the odd bytes at each end.
class DigestWords {
 public:
  DigestWords() = default;

  explicit DigestWords(Region region) : bytes_(static_cast<const unsigned char*>(region.data)) {
    const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(region.data) % 8;
    const std::size_t to_boundary = (8 - misalignment) % 8;
    head_ = to_boundary < region.bytes ? to_boundary : region.bytes;
    words_ = (region.bytes - head_) / 8;
    tail_ = (region.bytes - head_) % 8;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE std::size_t words() const { return words_; }

  /// The digest is odd_bytes_term() plus word_term(i) for every word.
  [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t word_term(std::size_t index) const {
    using Word __attribute__((may_alias)) = std::uint64_t;
    return mix(reinterpret_cast<const Word*>(bytes_ + head_)[index], index);
  }

  [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t odd_bytes_term() const {
    std::uint64_t sum = 0;
    for (std::size_t index = 0; index < head_ + tail_; ++index) {
      sum += mix(bytes_[index < head_ ? index : index + 8 * words_], words_ + index);
    }
    return sum;
  }

 private:
  // One-to-one in the word, so that any change to a single word changes the digest.
  ASSAY_HOST_DEVICE static std::uint64_t mix(std::uint64_t word, std::size_t position) {
    word += position * 0x9E3779B97F4A7C15ULL;
    word = (word ^ (word >> 32U)) * 0xD6E8FEB86659FD93ULL;
    return word ^ (word >> 29U);
  }

  const unsigned char* bytes_ = nullptr;
  std::size_t head_ = 0;
  std::size_t words_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace assay

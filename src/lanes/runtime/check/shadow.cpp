#include "lanes/runtime/check/shadow.hpp"

#include <mutex>

namespace assay::lanes {
namespace {

// About what a signal and the paths of its vector clock take.
constexpr std::ptrdiff_t signal_bytes = 512;

/// Of two threads that both find the slot empty, one makes the node and the other drops its own.
template <class Node, class Slot>
Node& node_in(Slot&& slot) {
  Node* present = slot;
  if (present != nullptr) {
    return *present;
  }
  auto made = std::make_unique<Node>();
  if (!slot.compare_exchange_strong(present, made.get())) {
    return *present;
  }
  shadow.count_bytes(sizeof(Node));
  return *made.release();
}

}  // namespace

Signal::Signal() { shadow.count_bytes(signal_bytes); }
Signal::~Signal() { shadow.count_bytes(-signal_bytes); }

History::~History() { shadow.count_bytes(-static_cast<std::ptrdiff_t>(bytes())); }

std::size_t History::bytes() const {
  const std::size_t arrays = (first_ != nullptr ? 1 : 0) + (second_ != nullptr ? 1 : 0);
  return arrays * (chunk_bytes >> shift_) * sizeof(Stamp);
}

History::Stamps History::allocate(unsigned shift) {
  shadow.count_bytes(static_cast<std::ptrdiff_t>((chunk_bytes >> shift) * sizeof(Stamp)));
  return std::make_unique<Stamp[]>(chunk_bytes >> shift);
}

void History::refine(Cells cells) {
  const auto shift = std::min<unsigned>(shift_, std::countr_zero(cells.begin | cells.end));
  shadow.count_bytes(-static_cast<std::ptrdiff_t>(bytes()));
  const auto split = [&](const Stamps& coarse) {
    Stamps fine = allocate(shift);
    for (std::size_t index = 0; coarse != nullptr && index < chunk_bytes >> shift; ++index) {
      fine[index] = coarse[index >> (shift_ - shift)];
    }
    return fine;
  };
  first_ = split(first_);
  if (second_ != nullptr) {
    second_ = split(second_);
  }
  shift_ = shift;
}

void History::erase(Cells cells) {
  if (first_ == nullptr) {
    return;
  }
  refine(cells);
  for (unsigned index = cells.begin >> shift_; index < cells.end >> shift_; ++index) {
    first_[index] = {};
    if (second_ != nullptr) {
      second_[index] = {};
    }
  }
}

void CommonReads::add(Serial launch, Cells cells) {
  if (launch_ != launch) {
    for (std::atomic<std::uint64_t>& word : words_) {
      word.store(0, std::memory_order_relaxed);
    }
    launch_.store(launch, std::memory_order_release);
  }
  std::atomic<std::uint64_t>& word = words_[cells.begin / 64];
  word.store(word | bits_of(cells), std::memory_order_relaxed);
}

Shadow::Zone& Shadow::make_zone(std::uintptr_t address) {
  return node_in<Zone>(slot_of_zone(address));
}

Chunk& Shadow::make_chunk(std::uintptr_t address) {
  Leaf& leaf = node_in<Leaf>(make_zone(address).leaves[leaf_index(address)]);
  return node_in<Chunk>(leaf.chunks[chunk_index(address)]);
}

void Shadow::note_device_allocation(Span span) {
  for (std::uintptr_t zone = span.begin >> zone_bits; zone <= (span.end - 1) >> zone_bits; ++zone) {
    make_zone(zone << zone_bits).is_device_allocation = true;
  }
}

void Shadow::forget(Span span) {
  for_each_piece(span, [&](std::uintptr_t base, Cells cells) {
    Zone* const zone = zone_at(base);
    if (zone != nullptr && zone->is_device_allocation) {
      zone->is_device_allocation = false;
    }
    Chunk* const chunk = find(base);
    if (chunk == nullptr) {
      return;
    }
    if (cells.end - cells.begin == chunk_bytes) {
      delete zone->leaves[leaf_index(base)].load()->chunks[chunk_index(base)].exchange(nullptr);
      count_bytes(-static_cast<std::ptrdiff_t>(sizeof(Chunk)));
      return;
    }
    // A running kernel may be using the rest of this chunk.
    const std::scoped_lock lock(*chunk);
    for (History* const history :
         {&chunk->writes, &chunk->reads, &chunk->atomic_writes, &chunk->atomic_reads}) {
      history->erase(cells);
    }
    chunk->common_reads.clear();
    chunk->signals.erase(chunk->signals.lower_bound(span.begin),
                         chunk->signals.lower_bound(span.end));
  });
}

}  // namespace assay::lanes

#include "harness/check/equivalents.hpp"

#include "base/collect.hpp"
#include "harness/check/host_view.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace assay {
namespace {

// A long double holds every value of every element type exactly.
using Column = std::vector<long double>;
using Mask = std::vector<std::uint8_t>;

Column column_of(const Array& on_host) {
  Column column(on_host.size);
  visit_type(on_host.type, [&]<class T>(T) {
    for (std::size_t index = 0; index < on_host.size; ++index) {
      column[index] = static_cast<long double>(on_host.load<T>(index));
    }
  });
  return column;
}

Column download_column(CheckingDevice& device, const Expected& expected) {
  return visit_wide_type(expected.part.type, [&]<class Wide>(Wide) {
    std::vector<Wide> values(expected.size());
    device.download(values.data(), {expected.values.get(), values.size() * wide_bytes});
    return Column(values.begin(), values.end());
  });
}

/// NaN for a choice that the score cannot take, as a wrong variant's may be.
long double score_of(const detail::ExpectationSpec& spec, std::size_t index, long double choice) {
  if (choice < 0) {
    return NAN;
  }
  detail::ScoreQuery query{index, static_cast<std::size_t>(choice)};
  try {
    spec.score({.values = &query});
  } catch (const std::out_of_range&) {
    return NAN;
  }
  return query.score;
}

/// For each position, the element that belongs there. Those that are not required stay put.
std::vector<std::size_t> canonical_order(std::vector<Column> keys, const Mask& is_required,
                                         const detail::ExpectationSpec& spec) {
  const std::size_t size = keys.front().size();
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  if (!spec.is_unordered) {
    return order;
  }
  for (std::size_t index = 0; index < size && spec.score; ++index) {
    keys.front()[index] = is_required[index] != 0 ? score_of(spec, index, keys.front()[index]) : 0;
  }
  const auto comes_before = [&](std::size_t one, std::size_t other) {
    for (const Column& column : keys) {
      if (std::isnan(column[one]) != std::isnan(column[other])) {
        return std::isnan(column[other]);
      }
      if (column[one] < column[other] || column[other] < column[one]) {
        return column[one] < column[other];
      }
    }
    return false;
  };
  const std::size_t group = spec.group > 0 ? spec.group : size;
  for (std::size_t first = 0; first < size; first += group) {
    std::vector<std::size_t> places;
    for (std::size_t index = first; index < first + group; ++index) {
      if (is_required[index] != 0) {
        places.push_back(index);
      }
    }
    std::vector<std::size_t> sorted = places;
    std::ranges::sort(sorted, comes_before);
    for (std::size_t rank = 0; rank < places.size(); ++rank) {
      order[places[rank]] = sorted[rank];
    }
  }
  return order;
}

void replace_tied_winners(CheckingDevice& device, const Array& winners, const Expected& expected,
                          const Mask& is_required) {
  const detail::ExpectationSpec& spec = expected.stated();
  const Column chosen = column_of(winners);
  const Column wanted = download_column(device, expected);
  const std::size_t group = std::max<std::size_t>(spec.group, 1);
  for (std::size_t first = 0; first < chosen.size(); first += group) {
    Column in_group(&chosen[first], &chosen[first] + group);
    std::ranges::sort(in_group);
    for (std::size_t index = first; index < first + group; ++index) {
      const bool is_repeated = std::ranges::equal_range(in_group, chosen[index]).size() > 1;
      if (is_required[index] == 0 || chosen[index] == wanted[index] || is_repeated) {
        continue;
      }
      if (score_of(spec, index, chosen[index]) == score_of(spec, index, wanted[index])) {
        visit_type(winners.type, [&]<class T>(T) { winners.store<T>(index, wanted[index]); });
      }
    }
  }
}

}  // namespace

void make_reference_canonical(CheckingDevice& device, std::span<Expected> parts) {
  const detail::ExpectationSpec& spec = parts.front().stated();
  const std::size_t size = parts.front().size();
  const Mask is_required = spec.is_required ? test_each(spec.is_required, size) : Mask(size, 1);
  const auto columns =
      collect<Column>(parts, [&](const Expected& part) { return download_column(device, part); });
  const std::vector<std::size_t> order = canonical_order(columns, is_required, spec);

  for (std::size_t number = 0; number < parts.size(); ++number) {
    Expected& expected = parts[number];
    visit_wide_type(expected.part.type, [&]<class Wide>(Wide) {
      std::vector<Wide> values(size);
      for (std::size_t index = 0; index < size; ++index) {
        values[index] =
            is_required[index] != 0 ? static_cast<Wide>(columns[number][order[index]]) : 0;
      }
      device.upload({expected.values.get(), size * wide_bytes}, values.data());
    });
    if (spec.is_required) {
      expected.is_required = device.allocate(size);
      expected.required_count = static_cast<std::size_t>(std::ranges::count(is_required, 1));
      device.upload({expected.is_required.get(), size}, is_required.data());
    }
  }
}

Allocation canonical_output(CheckingDevice& device, Region output,
                            std::span<const Expected> parts) {
  const Expected& first = parts.front();
  const DeclaredBuffer& buffer = *first.part.buffer;
  Mask is_required(first.size(), 1);
  if (first.is_required) {
    device.download(is_required.data(), {first.is_required.get(), first.size()});
  }
  const Allocation given = dense_copy(device, buffer, output);
  const auto columns = collect<Column>(parts, [&](const Expected& expected) {
    return column_of(expected.part.in_dense(given.get()));
  });
  const std::vector<std::size_t> order = canonical_order(columns, is_required, first.stated());

  // Whole elements move as bytes, so that poison stays poison.
  const std::size_t width = buffer.spec.element.bytes;
  std::vector<std::byte> sorted(buffer.bytes());
  for (std::size_t index = 0; index < order.size(); ++index) {
    std::memcpy(&sorted[index * width], given.get() + order[index] * width, width);
  }
  if (first.stated().score) {
    replace_tied_winners(device, first.part.in_dense(sorted.data()), first, is_required);
  }
  Allocation canonical = device.allocate(sorted.size());
  device.upload({canonical.get(), sorted.size()}, sorted.data());
  return canonical;
}

}  // namespace assay

#include "harness/check/predicates.hpp"

#include "base/parallel.hpp"
#include "device/formats.hpp"
#include "harness/check/host_view.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

/// A test such as !(x > 1) holds for NaN, so poison is looked for apart from it.
std::optional<Failure> find_poison(const Part& part, const std::vector<std::uint8_t>& is_required) {
  const auto nan_byte = format_of(part.type).nan_byte;
  if (!nan_byte) {
    return std::nullopt;
  }
  const Array results = part.in_dense(const_cast<void*>(part.spec().result));
  std::size_t unwritten = 0;
  for (std::size_t index = 0; index < results.size; ++index) {
    unwritten += is_required[index] != 0 && holds_only(results, index, *nan_byte) ? 1 : 0;
  }
  if (unwritten == 0) {
    return std::nullopt;
  }
  return Failure{Cause::unwritten_output,
                 fmt::format("{} of {} elements of '{}' were never written", unwritten,
                             results.size, part.name)};
}

std::optional<Failure> judge_by_predicate(const DeclaredBuffer& buffer) {
  const detail::BufferSpec& output = buffer.spec;
  const detail::ExpectationSpec& spec = output.expectation;
  const auto is_required = spec.is_required ? test_each(spec.is_required, output.size)
                                            : std::vector<std::uint8_t>(output.size, 1);
  for (const Part& part : buffer.parts()) {
    if (auto failure = find_poison(part, is_required)) {
      return failure;
    }
  }
  if (spec.predicate_is_whole) {
    if (test_each(spec.predicate, 1).front() != 0) {
      return std::nullopt;
    }
    return Failure{Cause::wrong_values,
                   fmt::format("'{}' fails the problem's own test", output.name)};
  }
  std::vector<std::uint8_t> holds(output.size, 1);
  parallel_for(output.size, tests_for_a_core, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      if (is_required[index] != 0) {
        spec.predicate({.values = holds.data(), .begin = index, .end = index + 1});
      }
    }
  });
  const auto wrong = std::ranges::count(holds, 0);
  if (wrong == 0) {
    return std::nullopt;
  }
  return Failure{
      Cause::wrong_values,
      fmt::format("{} of {} elements of '{}' fail the problem's own test; the first is at {}",
                  wrong, output.size, output.name, std::ranges::find(holds, 0) - holds.begin())};
}

}  // namespace

std::optional<Failure> judge_by_predicates(CheckingDevice& device, Declaration& declaration,
                                           const Workspace& workspace) {
  const auto has_predicate = [](const DeclaredBuffer& buffer) {
    return static_cast<bool>(buffer.spec.expectation.predicate);
  };
  if (std::ranges::none_of(declaration.buffers(), has_predicate)) {
    return std::nullopt;
  }
  HostView view(device, declaration, workspace);
  view.show_results();
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    try {
      if (auto failure = has_predicate(buffer) ? judge_by_predicate(buffer) : std::nullopt) {
        return failure;
      }
    } catch (const std::out_of_range& error) {  // As when a wrong index is looked up.
      return Failure{Cause::wrong_values,
                     fmt::format("the problem's own test of '{}' could not end: {}",
                                 buffer.spec.name, error.what())};
    }
  }
  return std::nullopt;
}

}  // namespace assay

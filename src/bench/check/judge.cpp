#include "bench/check/judge.hpp"

#include "bench/check/bounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

namespace assay {
namespace {

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Against an all-zero reference there is nothing to be relative to, so the norm stands as it is.
double relative_norm(double squares, const Expected& expected) {
  return std::sqrt(expected.profile.squares > 0 ? squares / expected.profile.squares : squares);
}

struct Located {
  WrongElement element;
  std::string text;
};

Located locate(Device& device, const Expected& expected, const Comparison& comparison,
               const Bound& bound) {
  const detail::BufferSpec& output = *expected.output;
  const std::size_t flat = comparison.worst_index;
  std::vector<std::size_t> index(std::max<std::size_t>(output.rank, 1));
  for (std::size_t axis = output.rank, rest = flat; axis-- > 0; rest /= output.extents[axis]) {
    index[axis] = rest % output.extents[axis];
  }
  return visit_type(output.type, [&]<class T>(T stored) {
    detail::Wide<T> wanted{};
    device.download(&stored, {static_cast<T*>(output.data) + flat, sizeof(T)});
    device.download(&wanted, {expected.values.get() + flat * wide_bytes, wide_bytes});
    const auto value = static_cast<double>(detail::widen(stored));
    const auto target = static_cast<double>(wanted);
    const auto shown = [](auto number) {
      if constexpr (std::is_integral_v<T> || std::is_same_v<T, double>) {
        return fmt::format("{}", number);
      } else {
        return fmt::format("{:.9g}", number);
      }
    };
    std::string text = fmt::format("{}[{}] is {}, expected {}", output.name, fmt::join(index, ", "),
                                   shown(detail::widen(stored)), shown(wanted));
    if (std::isfinite(value - target)) {
      text += fmt::format(" (off by {:.3g}, allowed {:.3g})", comparison.worst_error,
                          bound.allowed(target));
    }
    return Located{{output.name, index, if_finite(value), if_finite(target), comparison.wrong},
                   text};
  });
}

/// A coarser class whose bound the output does meet, and whose rounding could explain its error.
std::optional<Precision> precision_met(Device& device, const Expected& expected, Precision declared,
                                       Pattern pattern, double error) {
  const ElementType type = expected.output->type;
  for (const Precision coarser :
       {Precision::fp32, Precision::fp16, Precision::tf32, Precision::bf16}) {
    const double roundoff = rounding_error(coarser, type, 0);
    if (roundoff > rounding_error(declared, type, 0) && error > roundoff / 16) {
      const Tolerance tolerance = tolerance_for(expected, coarser, pattern);
      if (tolerance.admits(
              device.compare(expected.array(), expected.values.get(), tolerance.element))) {
        return coarser;
      }
    }
  }
  return std::nullopt;
}

Failure explain(Device& device, const Expected& expected, const Comparison& comparison,
                const Tolerance& tolerance, Precision precision, Pattern pattern) {
  const std::size_t size = expected.output->size;
  const double error = relative_norm(comparison.error_squares, expected);
  Failure failure;
  std::string detail = fmt::format("'{}' is too far off as a whole", expected.output->name);
  if (comparison.wrong > 0) {
    Located worst = locate(device, expected, comparison, tolerance.element);
    failure.worst = std::move(worst.element);
    detail = std::move(worst.text);
  }

  const bool is_widespread = comparison.wrong == 0 || comparison.wrong * 10 >= size;
  if (comparison.unwritten > 0) {
    failure.cause = Cause::unwritten_output;
    failure.message = fmt::format(
        "{} of {} elements were never written, or came from reading "
        "unwritten memory or past an input; {}",
        comparison.unwritten, size, detail);
  } else if (comparison.not_finite > 0) {
    failure.cause = Cause::not_finite;
    failure.message =
        fmt::format("{} of {} elements are wrongly NaN or infinite, or wrongly not; {}",
                    comparison.not_finite, size, detail);
  } else if (const auto met = is_widespread && pattern != Pattern::integers
                                  ? precision_met(device, expected, precision, pattern, error)
                                  : std::nullopt) {
    failure.cause = Cause::low_precision;
    failure.message = fmt::format(
        "an error of {:.1e} is {} precision, not the declared {}; declare the precision, or state "
        "terms or a tolerance; {}",
        error, name_of(*met), name_of(precision), detail);
  } else if (pattern != Pattern::uniform) {
    failure.cause = Cause::missing_terms;
    failure.message =
        fmt::format("terms of a sum are missing or repeated: on inputs of {}, {}",
                    pattern == Pattern::integers ? "whole numbers" : "a few spikes", detail);
  } else if (comparison.wrong > 0) {
    failure.message =
        fmt::format("{} of {} elements are wrong; at worst {}", comparison.wrong, size, detail);
  } else {
    failure.message = fmt::format(
        "{}: its error is {:.1e}; if an element sums many terms, state them with terms()", detail,
        error);
  }
  return failure;
}

}  // namespace

Judgement judge(Device& device, const Workspace& workspace, const Reference& reference,
                Precision precision, Pattern pattern) {
  Judgement judgement{.error = 0};
  for (const Expected& expected : reference.outputs()) {
    Tolerance tolerance = tolerance_for(expected, precision, pattern);
    tolerance.element.poison = workspace.poison(expected.output->type);
    const Comparison comparison =
        device.compare(expected.array(), expected.values.get(), tolerance.element);

    const auto error = if_finite(relative_norm(comparison.error_squares, expected));
    const bool has_error = judgement.error && error && comparison.worst_error < DBL_MAX;
    judgement.error = has_error ? std::max(judgement.error, error) : std::nullopt;
    const double bound =
        tolerance.norm_fraction * relative_norm(comparison.allowed_squares, expected);
    judgement.error_bound = std::max(judgement.error_bound, std::min(bound, DBL_MAX));
    if (!judgement.failure && !tolerance.admits(comparison)) {
      judgement.failure = explain(device, expected, comparison, tolerance, precision, pattern);
    }
  }
  return judgement;
}

bool would_pass(Device& device, const Expected& expected, Precision precision) {
  const Tolerance tolerance = tolerance_for(expected, precision, Pattern::uniform);
  return tolerance.admits(
      device.compare(expected.array(), expected.values.get(), tolerance.element));
}

}  // namespace assay

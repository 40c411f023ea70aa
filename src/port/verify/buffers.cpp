#include "port/verify/buffers.hpp"

#include "base/text.hpp"

#include <assay/float16.hpp>

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace assay::port {
namespace {

/// A buffer is only bytes. These are the kinds of number that a kernel may have put in it.
struct Reals {
  bool floats = false;
  bool doubles = false;
  bool halves = false;
};

/// A type of the user's may lead to any, and so may a kernel that takes no pointer.
Reals reals_of(const std::string& signature) {
  static const RE2 plain(
      R"(\b(const|volatile|__restrict|(un)?signed|bool|u?(char|short|int|long|longlong)\d?|(float|double)\d?)\b)");
  const std::string parameters = signature.substr(std::min(signature.rfind('('), signature.size()));
  std::string rest = parameters;
  RE2::GlobalReplace(&rest, plain, "");
  const bool is_open = !contains(parameters, "*") || RE2::PartialMatch(rest, R"(\w)");
  return {is_open || RE2::PartialMatch(parameters, R"(float[^,]*\*)"),
          is_open || RE2::PartialMatch(parameters, R"(double[^,]*\*)"),
          contains(parameters, "half")};
}

template <class T>
T element_at(const std::string& bytes, std::size_t index) {
  T element{};
  std::memcpy(&element, &bytes[index * sizeof(T)], sizeof(T));
  return element;
}

/// A sum that cancels is only as good as its terms, so an element is also judged by those round it.
template <class Word, class Widen>
double typical_magnitude(const std::string& bytes, const Widen& widen) {
  constexpr std::size_t samples = 1001;
  const std::size_t count = bytes.size() / sizeof(Word);
  std::vector<double> magnitudes;
  for (std::size_t index = 0; index < count; index += (count / samples) | 1U) {
    if (const double value = std::abs(widen(element_at<Word>(bytes, index)));
        std::isfinite(value) && value > 0) {
      magnitudes.push_back(value);
    }
  }
  std::ranges::sort(magnitudes);
  return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

/// The first byte of the first element that is not close. Small integers look like subnormal
/// numbers, which therefore never are, unless they lie among normal ones.
template <class Word, class Widen>
std::optional<std::size_t> first_far(const std::string& expected, const std::string& found,
                                     double tolerance, double least_normal, const Widen& widen) {
  const double typical = typical_magnitude<Word>(expected, widen);
  for (std::size_t index = 0; index < expected.size() / sizeof(Word); ++index) {
    const Word one = element_at<Word>(expected, index);
    const Word other = element_at<Word>(found, index);
    if (one == other) {
      continue;
    }
    const double a = widen(one);
    const double b = widen(other);
    const double scale = std::max({std::abs(a), std::abs(b), typical});
    const bool are_zeros = a == 0 && b == 0;
    // A negative integer looks like NaN, so only the usual ones count as such.
    const auto is_usual_nan = [](Word word) {
      const auto fraction = static_cast<Word>(static_cast<Word>(word << 1U) >> 1U);
      return std::has_single_bit(fraction + std::uint64_t{1}) ? word == fraction
                                                              : std::countr_zero(word) > 8;
    };
    const bool are_nans =
        std::isnan(a) && std::isnan(b) && is_usual_nan(one) && is_usual_nan(other);
    const bool are_near =
        std::isfinite(scale) && scale >= least_normal && std::abs(a - b) <= tolerance * scale;
    if (!are_zeros && !are_nans && !are_near) {
      return index * sizeof(Word);
    }
  }
  const std::size_t whole = expected.size() - expected.size() % sizeof(Word);
  return expected.substr(whole) == found.substr(whole) ? std::nullopt : std::optional(whole);
}

bool is_permutation(const std::string& one, const std::string& other) {
  const auto sorted_words = [](const std::string& bytes) {
    std::vector<std::uint32_t> words((bytes.size() + 3) / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    std::ranges::sort(words);
    return words;
  };
  return sorted_words(one) == sorted_words(other);
}

class BufferJudge {
 public:
  BufferJudge(fs::path contents, double tolerance)
      : contents_(std::move(contents)), tolerance_(tolerance) {}

  BufferComparison compare(const Journal& reference, const Journal* again,
                           const Journal& candidate) {
    if (again != nullptr && !std::ranges::equal(reference.launches, again->launches, {},
                                                &JournalLaunch::kernel, &JournalLaunch::kernel)) {
      result_.notes.insert(
          "two runs of the original launch different kernels, so no buffer was compared");
      return result_;
    }
    const std::size_t common = std::min(reference.launches.size(), candidate.launches.size());
    for (std::size_t index = 0; index < common && !result_.kernel; ++index) {
      compare_launch(index, reference.launches[index],
                     again != nullptr ? &again->launches[index] : nullptr,
                     candidate.launches[index]);
    }
    if (!result_.kernel && reference.launches.size() != candidate.launches.size()) {
      const Journal& longer = reference.launches.size() > common ? reference : candidate;
      result_.kernel = longer.launches[common].kernel;
      result_.differs_in_launches = true;
      result_.difference = fmt::format("it makes {} launches, where the original makes {}",
                                       candidate.launches.size(), reference.launches.size());
    }
    return result_;
  }

 private:
  /// Those that may be the same as a buffer of `launch`, the likeliest first. A port may have more
  /// buffers than its original, as for textures.
  static std::vector<const JournalBuffer*> counterparts(const JournalLaunch& launch,
                                                        const JournalBuffer& buffer,
                                                        const JournalLaunch& other) {
    const auto is_alike = [&](const JournalBuffer& one) {
      return one.name == buffer.name && one.bytes == buffer.bytes;
    };
    const auto rank = std::count_if(launch.buffers.data(), &buffer, is_alike);
    const auto spare = std::ranges::count_if(other.buffers, is_alike) -
                       std::ranges::count_if(launch.buffers, is_alike);
    std::vector<const JournalBuffer*> found;
    std::ptrdiff_t seen = 0;
    for (const JournalBuffer& one : other.buffers) {
      if (is_alike(one) && seen >= rank && seen <= rank + std::max<std::ptrdiff_t>(spare, 0)) {
        found.push_back(&one);
      }
      seen += is_alike(one) ? 1 : 0;
    }
    return found;
  }

  void compare_launch(std::size_t index, const JournalLaunch& expected, const JournalLaunch* again,
                      const JournalLaunch& found) {
    if (expected.kernel != found.kernel) {
      result_.kernel = found.kernel;
      result_.differs_in_launches = true;
      result_.difference = fmt::format("launch {} is of {}, where the original's is of {}",
                                       index + 1, found.kernel, expected.kernel);
      return;
    }
    // An unrecorded launch may have written the numbers that a later one shows.
    const Reals own = reals_of(expected.signature);
    reals_ = {reals_.floats || own.floats, reals_.doubles || own.doubles,
              reals_.halves || own.halves};
    if (expected.record != found.record || expected.record == JournalLaunch::Record::none) {
      return;
    }
    bool is_compared = false;
    has_gap_ = false;
    std::size_t number = 0;
    for (const JournalBuffer& buffer : expected.buffers) {
      const std::string label =
          buffer.name.empty() ? fmt::format("buffer {}", ++number) : "'" + buffer.name + "'";
      const auto others = counterparts(expected, buffer, found);
      std::optional<std::string> difference;
      if (others.empty() && buffer.name.empty()) {
        difference = fmt::format("it has no buffer of {} bytes", buffer.bytes);
      }
      for (const JournalBuffer* other : others) {
        const auto its = difference_of(expected, buffer, found, *other);
        if (!its) {
          difference.reset();
          is_compared = true;
          break;
        }
        difference = difference ? difference : label + " " + *its;
      }
      is_compared |= difference.has_value();
      if (difference && !is_excused(expected, buffer, again, others)) {
        result_.kernel = expected.kernel;
        result_.difference =
            fmt::format("after {} (launch {}), {}", expected.kernel, index + 1, *difference);
        return;
      }
    }
    result_.compared_launches += is_compared && !has_gap_ ? 1 : 0;
    reals_ = {};
  }

  bool is_excused(const JournalLaunch& expected, const JournalBuffer& buffer,
                  const JournalLaunch* again, const std::vector<const JournalBuffer*>& others) {
    const auto repeats = again != nullptr ? counterparts(expected, buffer, *again)
                                          : std::vector<const JournalBuffer*>();
    const bool was_exact = result_.is_exact;
    if (others.empty() || repeats.empty() ||
        !difference_of(expected, buffer, *again, *repeats.front())) {
      result_.is_exact = was_exact;
      return false;
    }
    result_.is_exact = false;
    if (!excused_.insert(buffer.contents + others.front()->contents).second) {
      return true;
    }
    const std::string values = read(buffer);
    if (is_permutation(values, read(*repeats.front()))) {
      result_.notes.insert(fmt::format(
          "{} orders its results differently from run to run, so their order was not compared",
          expected.kernel));
      return is_permutation(values, read(*others.front()));
    }
    has_gap_ = true;
    result_.notes.insert(
        fmt::format("a buffer of {} bytes differs between two runs of the original after {}, so it "
                    "was not compared",
                    buffer.bytes, expected.kernel));
    return true;
  }

  [[nodiscard]] std::string read(const JournalBuffer& buffer) const {
    std::string bytes = read_file(contents_ / buffer.contents);
    bytes.resize(buffer.bytes);
    return bytes;
  }

  std::optional<std::string> difference_of(const JournalLaunch& launch, const JournalBuffer& buffer,
                                           const JournalLaunch& other_launch,
                                           const JournalBuffer& other) {
    const std::string pair = buffer.contents + " " + other.contents;
    if (buffer.contents == other.contents || close_.contains(pair)) {
      return std::nullopt;
    }
    const std::string expected = read(buffer);
    std::string found = read(other);
    for (std::size_t word = 1; word < buffer.bytes / 4; word += 2) {
      // Addresses differ from run to run.
      const auto upper = element_at<std::uint32_t>(expected, word);
      if (upper != 0 && launch.places.contains(upper) &&
          other_launch.places.contains(element_at<std::uint32_t>(found, word))) {
        found.replace(4 * word - 4, 8, expected, 4 * word - 4, 8);
      }
    }
    // The parameters say nothing of a variable's type.
    const Reals reals = buffer.name.empty() ? reals_ : Reals{true, true, reals_.halves};
    const auto far = expected == found ? std::nullopt : furthest_reading(expected, found, reals);
    if (!far) {
      close_.insert(pair);
      result_.is_exact &= expected == found;
    }
    return far;
  }

  /// Nothing if the buffers are close when read as some kind of number.
  [[nodiscard]] std::optional<std::string> furthest_reading(const std::string& expected,
                                                            const std::string& found,
                                                            Reals reals) const {
    const auto as_float = [](std::uint32_t word) -> double { return std::bit_cast<float>(word); };
    const auto as_double = [](std::uint64_t word) { return std::bit_cast<double>(word); };
    const auto as_half = [](std::uint16_t word) -> double {
      return static_cast<float>(std::bit_cast<Half>(word));
    };
    auto byte =
        static_cast<std::size_t>(std::ranges::mismatch(expected, found).in1 - expected.begin());
    std::string text = buffer_values<std::int32_t>(expected, found, byte);
    const auto is_close = [&]<class Real>(Real, const std::optional<std::size_t>& far) {
      if (far && (*far > byte || std::isnormal(shown<Real>(expected, *far)))) {
        byte = std::max(byte, *far);
        text = buffer_values<Real>(expected, found, *far);
      }
      return !far;
    };
    const bool is_within =
        (reals.halves &&
         !first_far<std::uint16_t>(expected, found, 100 * tolerance_, 0x1p-14, as_half)) ||
        (reals.doubles &&
         is_close(0.0, first_far<std::uint64_t>(expected, found, tolerance_ * tolerance_, 0x1p-1022,
                                                as_double))) ||
        (reals.floats &&
         is_close(0.0F, first_far<std::uint32_t>(expected, found, tolerance_, 0x1p-126, as_float)));
    return is_within ? std::nullopt : std::optional(text);
  }

  template <class T>
  static T shown(std::string bytes, std::size_t byte) {
    bytes = bytes.substr(byte - byte % sizeof(T), sizeof(T));
    bytes.resize(sizeof(T));
    return element_at<T>(bytes, 0);
  }

  template <class T>
  static std::string buffer_values(const std::string& expected, const std::string& found,
                                   std::size_t byte) {
    return fmt::format("has {} at byte {} of {}, where the original has {}", shown<T>(found, byte),
                       byte - byte % sizeof(T), expected.size(), shown<T>(expected, byte));
  }

  fs::path contents_;
  double tolerance_;
  Reals reals_;
  bool has_gap_ = false;         ///< This launch has changed a buffer that cannot be compared.
  std::set<std::string> close_;  ///< Pairs of contents, which later kernels leave as they are.
  std::set<std::string> excused_;
  BufferComparison result_;
};

}  // namespace

BufferComparison compare_buffers(const Journal& reference, const Journal* again,
                                 const Journal& candidate, const fs::path& contents,
                                 double tolerance) {
  return BufferJudge(contents, tolerance).compare(reference, again, candidate);
}

}  // namespace assay::port

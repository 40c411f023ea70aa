// Seeded CUDA programs whose kernels read and write shared memory, with some of the barriers that
// they need. Each statement has a line of its own, so that race checkers can be compared by the
// pairs of lines that they report. The true pairs are worked out here, by brute force.
#pragma once

#include <assay/random.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

namespace assay::test {

using LinePair = std::pair<unsigned, unsigned>;

class RandomSharing {
 public:
  RandomSharing(std::uint64_t seed, int kernels) : random_(seed) {
    std::string launches;
    for (int number = 0; number < kernels; ++number) {
      const std::vector<Statement> statements = add_kernel(number);
      const unsigned threads = 32 * (1 + pick(3));
      launches += fmt::format("kernel{}<<<1, {}>>>(out);\n", number, threads);
      find_races(statements, threads);
    }
    text_ += "int main() {\nunsigned* out;\ncudaMalloc(&out, 512);\n" + launches +
             "return cudaDeviceSynchronize();\n}\n";
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  /// By NVIDIA's rules, with the lower line first.
  [[nodiscard]] const std::set<LinePair>& races() const { return races_; }

  /// The first line of the kernel that each pair lies in.
  [[nodiscard]] std::set<unsigned> kernels_of(const std::set<LinePair>& pairs) const {
    std::set<unsigned> kernels;
    for (const LinePair& pair : pairs) {
      kernels.insert(*std::prev(std::ranges::upper_bound(first_lines_, pair.first)));
    }
    return kernels;
  }

 private:
  /// Some text, and its value for thread t of n.
  struct Expression {
    const char* text;
    unsigned (*value)(unsigned t, unsigned n);
  };

  enum class Action : std::uint8_t { read, write, atomic };

  struct Form {
    const char* text;
    Action action;
    bool has_common_place = false;
    unsigned bytes = 4;
  };

  /// `threads` consecutive threads wait for each other.
  struct Synchronisation {
    const char* text;
    unsigned threads;
  };

  struct Statement {
    unsigned line;
    Expression guard;
    Expression place;
    Form form;
    Synchronisation next;
  };

  static constexpr unsigned whole_block = 1024;

#define ASSAY_EXPRESSION(text, value)                                    \
  Expression {                                                           \
    text, []([[maybe_unused]] unsigned t, [[maybe_unused]] unsigned n) { \
      return static_cast<unsigned>(value);                               \
    }                                                                    \
  }
#define ASSAY_GUARD(condition) ASSAY_EXPRESSION("if (" #condition ") ", condition)
#define ASSAY_PLACE(index) ASSAY_EXPRESSION(#index, index)
  static constexpr Expression no_guard = ASSAY_EXPRESSION("", 1);
  static constexpr std::array guards{no_guard,
                                     no_guard,
                                     no_guard,
                                     ASSAY_GUARD(t < 16),
                                     ASSAY_GUARD(t == 5),
                                     ASSAY_GUARD(t % 2),
                                     ASSAY_GUARD(t >= 32)};

  // No two threads share one of these places, so a write alone does not race.
  static constexpr std::array own_places{
      ASSAY_PLACE(t),         ASSAY_PLACE(t),
      ASSAY_PLACE(t ^ 1),     ASSAY_PLACE(t ^ 16),
      ASSAY_PLACE(t ^ 32),    ASSAY_PLACE((t + 1) % n),
      ASSAY_PLACE(n - 1 - t), ASSAY_PLACE(2 * t),
      ASSAY_PLACE(t + 128),   ASSAY_PLACE(t / 32 * 32 + (t + 5) % 32)};
  static constexpr std::array common_places{ASSAY_PLACE(0), ASSAY_PLACE(t / 32), ASSAY_PLACE(t / 2),
                                            ASSAY_PLACE(t % 32), ASSAY_PLACE(200)};
#undef ASSAY_PLACE
#undef ASSAY_GUARD
#undef ASSAY_EXPRESSION

  unsigned pick(std::size_t count) { return static_cast<unsigned>(random_.bits() % count); }

  template <class Option, std::size_t count>
  Option pick(const std::array<Option, count>& options) {
    return options.at(pick(count));
  }

  Form pick_form() {
    const Form read{"v += s[{}];", Action::read};
    const Form write{"s[{}] = v * 256 + t + 1;", Action::write};
    return pick(std::array{read, read, Form{read.text, Action::read, true}, write, write,
                           Form{"s[{}] += t + 1;", Action::write},
                           Form{"atomicAdd(&s[{}], t + 1);", Action::atomic, true},
                           Form{"((unsigned char*)s)[{}] = 255 - t;", Action::write, false, 1},
                           Form{"v += ((unsigned short*)s)[{}];", Action::read, false, 2}});
  }

  Synchronisation pick_synchronisation() {
    const Synchronisation none{"", 1};
    const Synchronisation barrier{"__syncthreads();\n", whole_block};
    const Synchronisation warp{"__syncwarp();\n", 32};
    return pick(
        std::array{none, none, barrier, barrier, barrier,
                   Synchronisation{"v += __syncthreads_or(t == 3);\n", whole_block}, warp, warp,
                   Synchronisation{"__syncwarp(t % 32 < 16 ? 0xffffu : 0xffff0000u);\n", 16},
                   Synchronisation{"__threadfence_block();\n", 1}});
  }

  void add_text(const std::string& text) {
    text_ += text;
    next_line_ += std::ranges::count(text, '\n');
  }

  std::vector<Statement> add_kernel(int number) {
    first_lines_.push_back(next_line_);
    add_text(fmt::format(R"(__global__ void kernel{}(unsigned* out) {{
__shared__ unsigned s[256];
const unsigned t = threadIdx.x, n = blockDim.x;
unsigned v = t;
for (unsigned i = t; i < 256; i += n) s[i] = i;
__syncthreads();
)",
                         number));
    std::vector<Statement> statements;
    for (unsigned count = 3 + pick(4); count > 0; --count) {
      const Expression guard = pick(guards);
      const Expression own_place = pick(own_places);
      const Expression common_place = pick(common_places);
      const Form form = pick_form();
      const Statement statement{next_line_, guard, form.has_common_place ? common_place : own_place,
                                form, pick_synchronisation()};
      add_text(guard.text + fmt::format(fmt::runtime(form.text), statement.place.text) + "\n" +
               statement.next.text);
      statements.push_back(statement);
    }
    add_text("out[t] = v;\n}\n");
    return statements;
  }

  static bool overlap(const Statement& first, unsigned one, const Statement& second, unsigned other,
                      unsigned threads) {
    const unsigned begin = first.place.value(one, threads) * first.form.bytes;
    const unsigned other_begin = second.place.value(other, threads) * second.form.bytes;
    return first.guard.value(one, threads) != 0 && second.guard.value(other, threads) != 0 &&
           begin < other_begin + second.form.bytes && other_begin < begin + first.form.bytes;
  }

  /// Threads within one `group` have synchronised between the two statements.
  static bool race(const Statement& first, const Statement& second, unsigned group,
                   unsigned threads) {
    if (first.form.action == second.form.action && first.form.action != Action::write) {
      return false;
    }
    for (unsigned one = 0; one < threads; ++one) {
      for (unsigned other = 0; other < threads; ++other) {
        if (one / group != other / group && overlap(first, one, second, other, threads)) {
          return true;
        }
      }
    }
    return false;
  }

  void find_races(const std::vector<Statement>& statements, unsigned threads) {
    for (auto first = statements.begin(); first != statements.end(); ++first) {
      unsigned group = first->next.threads;
      for (auto second = first + 1; second != statements.end() && group < whole_block; ++second) {
        if (race(*first, *second, group, threads)) {
          races_.emplace(first->line, second->line);
        }
        group = std::max(group, second->next.threads);
      }
    }
  }

  Random random_;
  std::string text_;
  unsigned next_line_ = 1;
  std::vector<unsigned> first_lines_;
  std::set<LinePair> races_;
};

}  // namespace assay::test

#include "lanes/rewrite/rewrite.hpp"

#include "base/text.hpp"
#include "lanes/rewrite/passes.hpp"
#include "lanes/rewrite/statements.hpp"

#include <fmt/core.h>

#include <set>

namespace assay::lanes {
namespace {

// Sets device variables apart from other data; see model/kernel.hpp.
constexpr std::string_view spacing = "__attribute__((aligned(16384)))";

class Rewriter {
 public:
  explicit Rewriter(TokenList& tokens) : tokens_(tokens) {}

  void run() {
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      const Token& token = tokens_[index];
      if (token.is("{")) {
        scopes_.push_back(index);
      } else if (token.is("}")) {
        scopes_.pop_back();
      } else if (token.is("<")) {
        launch(index);
      } else if (token.is_word()) {
        word(index);
      }
    }
  }

 private:
  void word(std::size_t index) {
    const Token& token = tokens_[index];
    if (is_marker(token) || (token.is("static") && index < device_code_end_)) {
      if (index >= declaration_end_) {
        declaration(index);
      }
      if (is_marker(token) && !token.is("__shared__")) {
        tokens_.erase(index, index + 1);
      }
    } else if (token.is("__host__") ||
               (token.is("__noinline__") && !tokens_[index - 1].is_any({"(", ",", "::"}))) {
      tokens_.erase(index, index + 1);
    } else if (token.is_any({"__launch_bounds__", "__maxnreg__"})) {
      tokens_.erase(index, tokens_.after(index + 1));
    } else if (token.is_any({"cudaLaunchKernel", "cudaLaunchCooperativeKernel"})) {
      uncast_kernel(index + 2);
    } else if (token.is_any({"ext_vector_type", "__ext_vector_type__"}) &&
               tokens_[index - 3].is("__attribute__")) {
      vector_type(index);
    } else if (token.is("clock") && index < device_code_end_ &&
               tokens_.spell(index + 1, index + 3) == "()" &&
               !tokens_[index - 1].is_any({".", "->", "::"})) {
      tokens_.replace(index,
                      "clock64");  // The C library's is a thousand times too slow for a wait.
    }
  }

  void declaration(std::size_t marker) {
    const MarkedDeclaration found = read_declaration(tokens_, marker);
    const auto has = [&](std::string_view word) { return found.find(tokens_, word).has_value(); };
    if (tokens_[marker].is("static") && found.parameters) {
      return;  // A member of a local class, which has its own marker.
    }
    declaration_end_ = found.parameters.value_or(found.end);
    if (found.has_body && !has("constexpr")) {
      device_code_end_ = std::max(device_code_end_, tokens_.partner(found.end));
      instrument_body(tokens_, found.end);
      if (has("__global__")) {
        stage_kernel(found);
      }
    } else if (has("__shared__")) {
      shared_variables(found);
    } else if (!found.parameters && (!has("extern") || has("=")) && !has("template") &&
               !has("constexpr")) {
      device_variables(found, marker);
    }
  }

  /// The host calls the kernel as it is, so overloads, deduction and conversions all work. The body
  /// becomes a closure over the parameters.
  void stage_kernel(const MarkedDeclaration& kernel) {
    std::string captures = "=";
    const std::size_t open = kernel.parameters.value();
    for (std::size_t index = open + 1; index < tokens_.partner(open);
         index = tokens_.after(index)) {
      if (tokens_[index].is("&") && tokens_[index + 1].is_word() &&
          tokens_[index + 2].is_any({",", ")"})) {
        captures += fmt::format(", &{}", tokens_[index + 1].text);
      }
    }
    const auto bounds = kernel.find(tokens_, "__launch_bounds__");
    tokens_.append(
        kernel.end,
        fmt::format(
            "::assay::lanes::stage(__func__, ::assay::lanes::max_threads{}, [{}]() mutable {{",
            bounds ? tokens_.spell(*bounds + 1, tokens_.after(*bounds + 1)) : "()", captures));
    tokens_.replace(tokens_.partner(kernel.end), "}); }");
    // The runtime knows a kernel by the function that calls it, so that must stay a real caller.
    tokens_.prepend(kernel.find(tokens_, "__global__").value(), "__attribute__((noipa))");
  }

  /// `__shared__ T a[4];` names its type instead, and `a` refers to the runtime's memory.
  void shared_variables(const MarkedDeclaration& found) {
    const bool is_dynamic = found.find(tokens_, "extern") && tokens_[found.end - 2].is("[");
    for (std::size_t index = found.begin; index < found.end; index = tokens_.after(index)) {
      if (tokens_[index].is_any({"static", "extern"})) {
        tokens_.erase(index, index + 1);
      } else if (tokens_[index].is_any({"alignas", "__attribute__"})) {
        tokens_.erase(index, tokens_.after(index + 1));  // It is aligned to a page.
      }
    }
    tokens_.replace(found.find(tokens_, "__shared__").value(), "typedef");
    for (const std::size_t index : declared_names(tokens_, found.begin, found.end)) {
      const std::string_view name = tokens_[index].text;
      const std::string type = fmt::format("AssayShared{}", index);
      tokens_.replace(index, type);
      if (shared_names_.emplace(scopes_.back(), name).second) {  // An extern may be repeated.
        const bool is_unsized =
            is_dynamic || (tokens_[index + 1].is("[") && tokens_[index + 2].is("]"));
        tokens_.append(
            found.end,
            fmt::format("static thread_local {0}& {1} = ::assay::lanes::{2};", type, name,
                        is_unsized
                            ? fmt::format("dynamic_shared<{}>()", type)
                            : fmt::format("shared_variable<{}>(\"{}\", [] {{}})", type, name)));
      }
    }
  }

  /// Tells the runtime their bounds.
  void device_variables(const MarkedDeclaration& found, std::size_t marker) {
    for (const std::size_t index : declared_names(tokens_, found.begin, found.end)) {
      const std::string_view name = tokens_[index].text;
      tokens_.append(found.end, fmt::format("static const bool assay_variable_{} = "
                                            "::assay::lanes::add_variable(\"{}\", {});",
                                            index, name, name));
    }
    tokens_.prepend(marker, spacing);
  }

  [[nodiscard]] bool are_three(std::size_t index, std::string_view spelling) const {
    return tokens_[index].is(spelling) && tokens_[index + 1].is(spelling) &&
           tokens_[index + 2].is(spelling);
  }

  /// `kernel<<<configuration>>>(arguments)` becomes `kernel(arguments), dispatch(configuration)`.
  void launch(std::size_t open) {
    if (!are_three(open, "<") || tokens_[open - 1].is("operator")) {
      return;
    }
    const std::size_t end = std::min(tokens_.find(open, ";"), tokens_.size());
    for (std::size_t close = open + 3; close < end; close = tokens_.after(close)) {
      if (are_three(close, ">") && tokens_[close + 3].is("(")) {
        tokens_.erase(open, close + 3);
        tokens_.append(tokens_.partner(close + 3),
                       fmt::format(", ::assay::lanes::dispatch({}, {}, {})", tokens_[open].file,
                                   tokens_[open].line, tokens_.spell(open + 3, close)));
        return;
      }
    }
  }

  /// Clang counts a vector's elements, and GCC its bytes. It has no names for them, such as x.
  void vector_type(std::size_t attribute) {
    const MarkedDeclaration alias = read_declaration(tokens_, attribute - 3);
    const auto equals = alias.find(tokens_, "=");
    std::vector<std::string> words;
    for (std::size_t index = equals.value_or(alias.begin); index < alias.end;
         index = tokens_.after(index)) {
      if (tokens_[index].is("::") ||
          (tokens_[index].is_word() && !tokens_[index].is_any({"typedef", "__attribute__"}))) {
        words.emplace_back(tokens_[index].text);
      }
    }
    if (!equals && !words.empty()) {
      words.pop_back();  // The typedef's name.
    }
    tokens_.replace(attribute, fmt::format("vector_size(sizeof({}) *", join(words, " ")));
    tokens_.append(tokens_.partner(attribute + 1), ")");
  }

  void uncast_kernel(std::size_t index) {
    const auto is_void_pointer = [&](std::size_t close) {
      return tokens_[close - 1].is("*") &&
             (tokens_[close - 2].is("void") || tokens_[close - 3].is("void"));
    };
    if (tokens_[index].is("(") && is_void_pointer(tokens_.partner(index))) {
      tokens_.erase(index, tokens_.after(index));
    } else if (const std::size_t close = tokens_.find(index, ">");
               tokens_[index].is("reinterpret_cast") && is_void_pointer(close)) {
      tokens_.erase(index, close + 1);
    }
  }

  TokenList& tokens_;
  std::vector<std::size_t> scopes_{0};
  std::set<std::pair<std::size_t, std::string_view>> shared_names_;
  std::size_t declaration_end_ = 0;
  std::size_t device_code_end_ = 0;
};

}  // namespace

std::string rewrite(std::string_view device_pass, std::string_view host_pass) {
  TokenList tokens(compile::tokenize(device_pass));
  if (host_pass != device_pass) {
    tokens = TokenList(merge_passes(tokens, TokenList(compile::tokenize(host_pass))));
  }
  Rewriter(tokens).run();
  return tokens.print();
}

}  // namespace assay::lanes

#include "lanes/rewrite/rewrite.hpp"

#include "lanes/rewrite/declarations.hpp"
#include "lanes/rewrite/launches.hpp"
#include "lanes/rewrite/passes.hpp"
#include "lanes/rewrite/statements.hpp"

namespace assay::lanes {
namespace {

/// Walks the tokens once, and hands each CUDA construct to the function that rewrites it.
class Rewriter {
 public:
  explicit Rewriter(TokenList& tokens) : tokens_(tokens) {}

  void run() {
    for (std::size_t index = 0; index < tokens_.size(); ++index) {
      const Token& token = tokens_[index];
      if (token.is("{")) {
        shared_names_by_scope_.emplace_back();
      } else if (token.is("}")) {
        shared_names_by_scope_.pop_back();
      } else if (token.is("<")) {
        rewrite_launch(tokens_, index);
      } else if (token.is_word()) {
        rewrite_word(index);
      }
    }
  }

 private:
  [[nodiscard]] bool is_in_device_code(std::size_t index) const { return index < device_code_end_; }

  /// `__noinline__` as CUDA's qualifier, and not as GCC's name in `__attribute__((__noinline__))`.
  [[nodiscard]] bool is_noinline_qualifier(std::size_t index) const {
    return tokens_[index].is("__noinline__") && !tokens_[index - 1].is_any({"(", ",", "::"});
  }

  [[nodiscard]] bool is_call_of_clock(std::size_t index) const {
    if (!tokens_[index].is("clock")) {
      return false;
    }
    const bool is_member = tokens_[index - 1].is_any({".", "->", "::"});
    return !is_member && tokens_.spell(index + 1, index + 3) == "()";
  }

  /// `node.func = `. Other structures have such a member too, so the file must build a graph.
  [[nodiscard]] bool names_kernel_of_graph_node(std::size_t index) const {
    return has_kernel_nodes_ && tokens_[index].is("func") && tokens_[index + 1].is("=") &&
           tokens_[index - 1].is_any({".", "->"});
  }

  void rewrite_word(std::size_t index) {
    const Token& token = tokens_[index];
    has_kernel_nodes_ |= token.is("cudaKernelNodeParams") && !is_in_model(token);
    if (is_marker(token)) {
      rewrite_declaration(index);
      if (!token.is("__shared__")) {  // bind_shared_variables puts `typedef` in its place.
        tokens_.erase(index, index + 1);
      }
    } else if (token.is("static") && is_in_device_code(index)) {
      rewrite_declaration(index);  // A static local lives in device memory, with no marker.
    } else if (token.is("__host__") || is_noinline_qualifier(index)) {
      tokens_.erase(index, index + 1);
    } else if (token.is_any({"__launch_bounds__", "__maxnreg__"})) {
      tokens_.erase(index, tokens_.after(index + 1));
    } else if (token.is_any({"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) ||
               names_kernel_of_graph_node(index)) {
      erase_kernel_cast(tokens_, index + 2);
    } else if (token.is_any({"ext_vector_type", "__ext_vector_type__"})) {
      rewrite_vector_type(tokens_, index);
    } else if (is_in_device_code(index) && is_call_of_clock(index)) {
      // The C library's clock() ticks a thousand times too slowly for a kernel that waits on it.
      tokens_.replace(index, "clock64");
    } else if (!is_in_device_code(index)) {
      note_memory_call(tokens_, index);
    }
  }

  void rewrite_declaration(std::size_t marker) {
    if (marker < rewritten_until_) {
      return;  // This is a second marker, as in `__device__ __constant__`.
    }
    const MarkedDeclaration declaration = read_declaration(tokens_, marker);
    if (tokens_[marker].is("static") && declaration.parameters) {
      return;  // A local class's static function has a marker of its own, and is found by that.
    }
    rewritten_until_ = declaration.parameters.value_or(declaration.end);
    if (declaration.has_body && !declaration.has(tokens_, "constexpr")) {
      const std::size_t body = declaration.end;
      device_code_end_ = std::max(device_code_end_, tokens_.partner(body));
      instrument_body(tokens_, body);
      if (declaration.has(tokens_, "__global__")) {
        stage_kernel(tokens_, declaration);
      }
    } else if (declaration.has(tokens_, "__shared__")) {
      bind_shared_variables(tokens_, declaration, shared_names_by_scope_.back());
    } else if (defines_device_variables(declaration)) {
      register_device_variables(tokens_, declaration, marker);
    }
  }

  [[nodiscard]] bool defines_device_variables(const MarkedDeclaration& declaration) const {
    const auto has = [&](std::string_view word) { return declaration.has(tokens_, word); };
    const bool is_function = declaration.parameters.has_value();
    const bool is_defined_elsewhere = has("extern") && !has("=");
    // A variable template has no one address, and a constexpr variable may need none.
    const bool may_lack_storage = has("template") || has("constexpr");
    return !is_function && !is_defined_elsewhere && !may_lack_storage;
  }

  TokenList& tokens_;

  /// One set for the file, and one for each brace that is open.
  std::vector<std::set<std::string_view>> shared_names_by_scope_{1};
  bool has_kernel_nodes_ = false;
  std::size_t rewritten_until_ = 0;  ///< The end of the last declaration's specifiers.
  std::size_t device_code_end_ = 0;  ///< The closing brace of the last outermost device function.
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

#include "lanes/rewrite/passes.hpp"

#include <compare>
#include <map>

namespace assay::lanes {
namespace {

enum class ExecutionSpace : std::uint8_t { device, host, both };

/// Where a function's body opens in the source. That is the same in both passes.
struct BodyPlace {
  std::string_view file;
  unsigned line = 0;
  unsigned ordinal = 0;  ///< Tells apart the bodies that open on one line.

  auto operator<=>(const BodyPlace&) const = default;
};

struct FunctionBody {
  BodyPlace place;
  ExecutionSpace space;
};

/// Whether `-> Type` ends at `index`.
bool ends_trailing_return_type(const TokenList& tokens, std::size_t index) {
  // Stepping back from the first token wraps round to an index past the end.
  while (index < tokens.size() && !tokens[index].is_any({";", "{", "}", "->"})) {
    index = start_of_group(tokens, index) - 1;
  }
  return tokens[index].is("->");
}

/// Whether a brace outside any function opens a function's body, and not a class, a namespace or an
/// initialiser.
bool opens_function(const TokenList& tokens, std::size_t brace) {
  std::size_t last = brace - 1;
  while (tokens[last].is_any(
      {"const", "noexcept", "override", "final", "mutable", "&", "&&", "try"})) {
    --last;
  }
  if (!tokens[last].is(")")) {
    return ends_trailing_return_type(tokens, last);
  }
  // `f(...) {` and `-> decltype(...) {` open a function, but `struct alignas(16) {` does not.
  const std::size_t word = tokens.partner(last) - 1;
  return !takes_attribute_list(tokens[word]) || tokens[word - 1].is("->");
}

/// The tokens of one preprocessor pass, with an index of its functions' bodies.
class IndexedPass {
 public:
  explicit IndexedPass(const TokenList& tokens) : tokens_(tokens) {
    std::size_t function_end = 0;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      if (is_marker(tokens[index])) {
        const MarkedDeclaration declaration = read_declaration(tokens, index);
        if (declaration.has_body) {
          const bool is_host_too = declaration.has(tokens, "__host__");
          add_body(declaration.end, is_host_too ? ExecutionSpace::both : ExecutionSpace::device);
          function_end = std::max(function_end, tokens.partner(declaration.end));
          index = declaration.end;
        }
      } else if (index > function_end && tokens[index].is("{") && opens_function(tokens, index)) {
        add_body(index, ExecutionSpace::host);
        function_end = tokens.partner(index);
      }
    }
  }

  [[nodiscard]] const TokenList& tokens() const { return tokens_; }
  [[nodiscard]] bool has_body_at(const BodyPlace& place) const { return braces_.contains(place); }
  [[nodiscard]] std::size_t brace_at(const BodyPlace& place) const { return braces_.at(place); }

  /// Null unless this token opens a function's body.
  [[nodiscard]] const FunctionBody* body_opened_by(std::size_t index) const {
    if (!tokens_[index].is("{")) {
      return nullptr;
    }
    const auto found = bodies_.find(index);
    return found != bodies_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] std::string spell_body_at(const BodyPlace& place) const {
    const std::size_t brace = brace_at(place);
    return tokens_.spell(brace, tokens_.after(brace));
  }

 private:
  void add_body(std::size_t brace, ExecutionSpace space) {
    BodyPlace place{.file = tokens_[brace].file, .line = tokens_[brace].line};
    while (braces_.contains(place)) {
      ++place.ordinal;
    }
    braces_[place] = brace;
    bodies_[brace] = {place, space};
  }

  const TokenList& tokens_;
  std::map<std::size_t, FunctionBody> bodies_;  ///< By their opening braces.
  std::map<BodyPlace, std::size_t> braces_;
};

// NOLINTBEGIN(misc-no-recursion): bodies nest no deeper than brackets, which TokenList limits.
class PassMerger {
 public:
  PassMerger(const TokenList& device, const TokenList& host) : device_(device), host_(host) {}

  std::vector<Token> run() {
    copy_range(device_, 0, device_.tokens().size());
    return std::move(merged_);
  }

 private:
  /// Copies tokens, and merges each body among them that both passes have.
  void copy_range(const IndexedPass& pass, std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const FunctionBody* const body = pass.body_opened_by(index);
      if (body != nullptr && device_.has_body_at(body->place) && host_.has_body_at(body->place)) {
        merge_body(*body);
        index = pass.tokens().partner(index);
      } else {
        merged_.push_back(pass.tokens()[index]);
      }
    }
  }

  void copy_body(const IndexedPass& pass, const BodyPlace& place) {
    const std::size_t brace = pass.brace_at(place);
    // The brace is copied apart, or copy_range would merge this same body again.
    merged_.push_back(pass.tokens()[brace]);
    copy_range(pass, brace + 1, pass.tokens().after(brace));
  }

  /// The new tokens take the file and line of the token before them.
  void add_text(std::string_view text) {
    for (const Token& piece : compile::tokenize(text)) {
      Token token = merged_.back();
      token.text = piece.text;
      token.kind = piece.kind;
      token.follows_space = true;
      merged_.push_back(token);
    }
  }

  void merge_body(const FunctionBody& body) {
    if (body.space == ExecutionSpace::host) {
      copy_body(host_, body.place);
      return;
    }
    const bool needs_both = body.space == ExecutionSpace::both &&
                            device_.spell_body_at(body.place) != host_.spell_body_at(body.place);
    if (!needs_both) {
      copy_body(device_, body.place);
      return;
    }
    add_text("{ if (::assay::lanes::on_device())");
    copy_body(device_, body.place);
    add_text("else");
    copy_body(host_, body.place);
    add_text("}");
  }

  IndexedPass device_;
  IndexedPass host_;
  std::vector<Token> merged_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Token> merge_passes(const TokenList& device, const TokenList& host) {
  return PassMerger(device, host).run();
}

}  // namespace assay::lanes

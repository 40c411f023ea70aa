#include "lanes/rewrite/passes.hpp"

#include <array>
#include <map>
#include <tuple>

namespace assay::lanes {
namespace {

enum class Side : std::uint8_t { device, host, both };

/// For a brace outside any function.
bool opens_function(const TokenList& tokens, std::size_t open) {
  std::size_t index = open - 1;
  while (tokens[index].is_any(
      {"const", "noexcept", "override", "final", "mutable", "&", "&&", "try"})) {
    --index;
  }
  if (tokens[index].is(")")) {
    return !takes_attribute_list(tokens[tokens.partner(index) - 1]) ||
           tokens[tokens.partner(index) - 2].is("->");
  }
  while (index < open && !tokens[index].is_any({";", "{", "}", "->"})) {
    index = std::min(index, tokens.partner(index)) - 1;
  }
  return tokens[index].is("->");
}

/// The bodies of one pass's functions. The same body in the other pass has the same key.
class Pass {
 public:
  using Key = std::tuple<std::string_view, unsigned, unsigned>;

  struct Body {
    Key key;
    Side side;
  };

  explicit Pass(const TokenList& all) : tokens(all) {
    std::size_t function_end = 0;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      if (is_marker(tokens[index])) {
        if (const MarkedDeclaration found = read_declaration(tokens, index); found.has_body) {
          add(found.end, found.find(tokens, "__host__") ? Side::both : Side::device);
          function_end = std::max(function_end, tokens.partner(found.end));
          index = found.end;
        }
      } else if (index > function_end && tokens[index].is("{") && opens_function(tokens, index)) {
        add(index, Side::host);
        function_end = tokens.partner(index);
      }
    }
  }

  const TokenList& tokens;
  std::map<std::size_t, Body> bodies;  ///< By their opening brace.
  std::map<Key, std::size_t> braces;

 private:
  void add(std::size_t open, Side side) {
    Key key{tokens[open].file, tokens[open].line, 0};
    while (!braces.emplace(key, open).second) {
      ++std::get<2>(key);
    }
    bodies[open] = {key, side};
  }
};

// NOLINTBEGIN(misc-no-recursion): no deeper than the brackets, which have a limit.
class Merger {
 public:
  Merger(const TokenList& device, const TokenList& host) : device_(device), host_(host) {}

  std::vector<Token> run() {
    copy(device_, 0, device_.tokens.size());
    return std::move(merged_);
  }

 private:
  void copy(const Pass& pass, std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const auto body = pass.tokens[index].is("{") ? pass.bodies.find(index) : pass.bodies.end();
      if (body != pass.bodies.end() && device_.braces.contains(body->second.key) &&
          host_.braces.contains(body->second.key)) {
        merge(body->second);
        index = pass.tokens.partner(index);
      } else {
        merged_.push_back(pass.tokens[index]);
      }
    }
  }

  void copy_body(const Pass& pass, const Pass::Key& key) {
    const std::size_t open = pass.braces.at(key);
    merged_.push_back(pass.tokens[open]);
    copy(pass, open + 1, pass.tokens.after(open));
  }

  static std::string spell_body(const Pass& pass, const Pass::Key& key) {
    const std::size_t open = pass.braces.at(key);
    return pass.tokens.spell(open, pass.tokens.after(open));
  }

  void add(std::string_view text) {
    for (const Token& piece : compile::tokenize(text)) {
      Token token = merged_.back();
      std::tie(token.text, token.kind, token.follows_space) =
          std::tuple(piece.text, piece.kind, true);
      merged_.push_back(token);
    }
  }

  void merge(const Pass::Body& body) {
    if (body.side != Side::both || spell_body(device_, body.key) == spell_body(host_, body.key)) {
      copy_body(body.side == Side::host ? host_ : device_, body.key);
      return;
    }
    add("{ if (::assay::lanes::on_device())");
    copy_body(device_, body.key);
    add("else");
    copy_body(host_, body.key);
    add("}");
  }

  Pass device_;
  Pass host_;
  std::vector<Token> merged_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Token> merge_passes(const TokenList& device, const TokenList& host) {
  return Merger(device, host).run();
}

}  // namespace assay::lanes

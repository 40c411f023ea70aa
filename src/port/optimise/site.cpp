#include "port/optimise/site.hpp"

#include <algorithm>
#include <utility>

namespace assay::port {
namespace {

/// The text of each argument between `<<<` and `>>>`. It is read from the tokens, because a node's
/// extent leaves out the parentheses round it.
std::vector<TokenRange> spelled_configuration(const Node& launch, const SourceText& source) {
  const auto is_in_launch = [&](std::size_t index) { return source.offset_of(index) < launch.end; };
  std::size_t open = source.token_at(launch.begin);
  while (is_in_launch(open) && !is_triple_at(source, open, "<")) {
    ++open;
  }
  const std::size_t first = open + 3;
  std::vector<TokenRange> arguments{{first, first}};
  for (std::size_t index = first; is_in_launch(index) && !is_triple_at(source, index, ">");
       ++index) {
    if (source[index].is(",")) {
      arguments.push_back({index + 1, index + 1});
      continue;
    }
    if (source[index].is_any({"(", "[", "{"})) {
      index = source.partner(index);
    }
    arguments.back().end = index + 1;
  }
  return arguments;
}

bool modifies_a_variable(const Node& node) {
  return node.kind == NodeKind::assignment || node.name == "++" || node.name == "--";
}

std::optional<LaunchSite> editable_launch(const Node& launch, const Sources& sources) {
  if (!sources.contains(launch.place.file)) {
    return std::nullopt;
  }
  const SourceText& source = sources.at(launch.place.file);
  const Node& configuration = launch[0];
  const std::vector<TokenRange> arguments = spelled_configuration(launch, source);
  // The text and the tree disagree where a macro holds the launch or several of its arguments.
  if (arguments.size() < 2 || arguments.size() != configuration.children.size()) {
    return std::nullopt;
  }
  // A tuning may evaluate the grid and the block twice.
  if (holds_any(configuration, modifies_a_variable)) {
    return std::nullopt;
  }
  return LaunchSite{.node = launch, .source = source, .grid = arguments[0], .block = arguments[1]};
}

std::size_t count_tokens_spelled(const std::string& word, const std::set<std::string>& files,
                                 const Sources& sources) {
  std::size_t count = 0;
  for (const std::string& file : files) {
    const SourceText& source = sources.at(file);
    for (std::size_t index = 0; index < source.size(); ++index) {
      if (source[index].is(word)) {
        ++count;
      }
    }
  }
  return count;
}

// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the tree owns every node.
const Node& under_cast(const Node& node) { return node.kind == NodeKind::cast ? node[0] : node; }

/// `blockIdx.x * blockDim.x`, in either order.
bool is_block_offset(const Node& node, std::string_view axis) {
  const Node& left = under_cast(node[0]);
  const Node& right = under_cast(node[1]);
  const auto matches = [&](const Node& index, const Node& size) {
    return is_index(index, "blockIdx", axis) && is_index(size, "blockDim", axis);
  };
  return node.is(NodeKind::binary, "*") && (matches(left, right) || matches(right, left));
}

}  // namespace

Site tuning_site_of(const Code& code, const Kernel& kernel, const std::set<std::string>& files,
                    const Sources& sources) {
  Site site{.code = code, .kernel = kernel, .source = sources.at(kernel.root().place.file)};
  for (const Node* launch : kernel.launches()) {
    if (const auto editable = editable_launch(*launch, sources)) {
      site.launches.push_back(*editable);
    }
  }
  // The kernel's name stands once in its definition and once in each launch. Any further mention,
  // such as taking its address, may lead to a launch that the rules cannot see.
  if (count_tokens_spelled(kernel.root().name, files, sources) != 1 + site.launches.size()) {
    site.launches.clear();
  }
  return site;
}

std::optional<BlockShape> Site::constant_block() const {
  const std::vector<BlockShape>& constants = kernel.blocks();
  if (constants.empty()) {
    return std::nullopt;
  }
  const auto launches_that_agree = std::ranges::count(constants, constants.front());
  if (std::cmp_not_equal(launches_that_agree, launches.size())) {
    return std::nullopt;
  }
  return constants.front();
}

bool Site::has_launch_bounds() const {
  const std::size_t first = source.token_at(kernel.root().begin);
  for (std::size_t index = first; source.offset_of(index) < body().begin; ++index) {
    if (source[index].is("__launch_bounds__")) {
      return true;
    }
  }
  // In `__launch_bounds__(256) __global__ void f()`, the node may begin after the attribute.
  const std::size_t close = first - 1;
  return source[close].is(")") && source[source.partner(close) - 1].is("__launch_bounds__");
}

bool is_grid_builtin(const Node& node) {
  return node.kind == NodeKind::reference && (node.name == "threadIdx" || node.name == "blockIdx" ||
                                              node.name == "blockDim" || node.name == "gridDim");
}

bool is_global_index(const Node& node, std::string_view axis) {
  const Node& sum = under_cast(node);
  const Node& left = under_cast(sum[0]);
  const Node& right = under_cast(sum[1]);
  const auto matches = [&](const Node& offset, const Node& thread) {
    return is_block_offset(offset, axis) && is_index(thread, "threadIdx", axis);
  };
  return sum.is(NodeKind::binary, "+") && (matches(left, right) || matches(right, left));
}

const Node& without_braces(const Node& node) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the tree owns every node.
  return node.kind == NodeKind::block && node.children.size() == 1 ? node[0] : node;
}

}  // namespace assay::port

#include "harness/problem/library.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace assay {
namespace {

std::ptrdiff_t count_definitions(const std::vector<const detail::Block*>& blocks,
                                 std::string_view problem) {
  return std::ranges::count_if(blocks, [&](const detail::Block* block) {
    return block->defines() && block->problem == problem;
  });
}

std::string gpu_module_of(const DeviceInfo& device) {
  switch (device.kind) {
    case DeviceKind::cuda: return "kernels-cuda";
    case DeviceKind::hip: return device.is_nvidia() ? "kernels-hip-nvidia" : "kernels-hip";
    default:
      return fmt::format("kernels-lanes{}",
                         device.wave_size.value_or(32));  // The CPU only lists them.
  }
}

}  // namespace

Library::Library(const DeviceInfo& device) : gpu_module_(layout::module(gpu_module_of(device))) {}

const Library::Blocks& Library::blocks_of(const std::string& path) {
  if (const auto found = loaded_.find(path); found != loaded_.end()) {
    return found->second;
  }
  const SharedLibrary module(path);
  Blocks blocks;
  if (module.has("assay_newest_block")) {
    const auto newest = module.function<const detail::Block*()>("assay_newest_block");
    for (const detail::Block* block = newest(); block != nullptr; block = block->next) {
      if (block->abi != detail::abi_version) {
        throw bad_input("{} was compiled against another version of Assay; build it again", path);
      }
      blocks.push_back(block);
    }
  }
  std::ranges::reverse(blocks);
  return loaded_[path] = std::move(blocks);
}

Library::Blocks Library::built_in_blocks() {
  Blocks blocks = blocks_of(layout::module("kernels-host"));
  const Blocks& gpu = blocks_of(gpu_module_);
  blocks.insert(blocks.end(), gpu.begin(), gpu.end());
  return blocks;
}

std::vector<std::string> Library::built_in_names() {
  std::vector<std::string> names;
  for (const detail::Block* block : built_in_blocks()) {
    if (block->kind == detail::BlockKind::definition ||
        block->kind == detail::BlockKind::definition_on_request) {
      names.emplace_back(block->problem);
    }
  }
  return names;
}

std::vector<Subject> Library::default_subjects() {
  std::vector<Subject> subjects;
  for (const detail::Block* block : built_in_blocks()) {
    if (block->kind == detail::BlockKind::definition) {
      subjects.push_back({.problem = block->problem});
    }
  }
  return subjects;
}

Subject Library::built_in(const std::string& name) {
  if (count_definitions(built_in_blocks(), name) == 0) {
    throw bad_input(
        "there is no built-in problem '{}'; choose from {}, or name a .cu, .hip or .cpp file", name,
        join(built_in_names(), ", "));
  }
  return {.problem = name};
}

std::vector<Subject> Library::subjects_of(const UserModule& module) {
  const Blocks& blocks = blocks_of(module.path);
  if (blocks.empty()) {
    throw bad_input("{} has no ASSAY_PROBLEM or ASSAY_EXTEND; see examples/saxpy.cu",
                    module.source);
  }
  std::vector<Subject> subjects;
  for (const detail::Block* block : blocks) {
    if (std::ranges::find(subjects, block->problem, &Subject::problem) != subjects.end()) {
      continue;
    }
    const auto definitions = count_definitions(blocks, block->problem);
    if (definitions > 1) {
      throw bad_input("{} defines '{}' twice; use ASSAY_EXTEND to add to it", module.source,
                      block->problem);
    }
    Subject subject = definitions == 1 ? Subject{block->problem, false} : built_in(block->problem);
    subject.modules = {module};
    subjects.push_back(std::move(subject));
  }
  return subjects;
}

std::vector<Body> Library::bodies_of(const Subject& subject) {
  std::vector<Body> bodies;
  const auto add = [&](const Blocks& blocks, bool is_from_user, const fs::path& folder) {
    for (const detail::Block* block : blocks) {
      if (block->problem == subject.problem) {
        bodies.insert(block->defines() ? bodies.begin() : bodies.end(),
                      {block->declare, is_from_user, folder});
      }
    }
  };
  if (subject.is_built_in) {
    add(built_in_blocks(), false, {});
  }
  for (const UserModule& module : subject.modules) {
    add(blocks_of(module.path), true, fs::path(module.source).parent_path());
  }
  for (const UserModule& module : subject.modules) {
    const auto first = std::ssize(bodies);
    for (const detail::Block* block :
         module.revision.empty() ? Blocks() : blocks_of(module.earlier_path)) {
      if (block->problem == subject.problem) {
        bodies.insert(
            block->defines() ? bodies.begin() + first : bodies.end(),
            {block->declare, true, fs::path(module.source).parent_path(), module.revision});
      }
    }
  }
  return bodies;
}

}  // namespace assay

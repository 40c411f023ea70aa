// Lanes of one wave that wait for each other's lock. The holder cannot run while the others spin.
#include "port/hazards/hazard.hpp"
#include "port/hazards/lanes.hpp"
#include "port/source/support.hpp"

namespace assay::port {
namespace {

bool is_memory_write(const Node& node) {
  return node.kind == NodeKind::assignment && node[0].kind != NodeKind::reference;
}

class LockFinder {
 public:
  LockFinder(const Study& study, const Kernel& kernel) : study_(study), kernel_(kernel) {}

  void find(Hazards& hazards) const {
    for (const Node* loop : kernel_.find([&](const Node& node) { return only_acquires(node); })) {
      if (kernel_.is_always_guarded(*loop,
                                    [&](const Node& guard) { return picks_one_thread(guard); })) {
        continue;
      }
      const std::vector<Edit> edits = turns_for(*loop);
      hazards.push_back(
          {.place = loop->place,
           .kind = HazardKind::spin_lock,
           .certainty = Certainty::likely,
           .cause = "Lanes of one wave spin on this lock. They do not advance apart, so the one "
                    "that holds it never releases it.",
           .repair = edits.empty()
                         ? "Use atomics instead, or release the lock within the loop that "
                           "takes it. No release was found in the same block."
                         : "Let the lanes of a wave take the lock one at a time.",
           .edits = edits});
    }
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> constant(const Node& node) const {
    return study_.code.constant_of(node);
  }

  /// A retry loop compares with what it has read, and a poll writes what is already there.
  [[nodiscard]] bool takes_lock(const Node& node) const {
    return node.kind == NodeKind::call &&
           ((node.name.starts_with("atomicCAS") && constant(node[1]) &&
             constant(node[1]) != constant(node[2])) ||
            (node.name.starts_with("atomicExch") && constant(node[1]).value_or(0) != 0));
  }

  [[nodiscard]] bool only_acquires(const Node& node) const {
    return node.kind == NodeKind::loop &&
           holds_any(node, [&](const Node& inner) { return takes_lock(inner); }) &&
           find_all(node, [&](const Node& inner) {
             return is_memory_write(inner) || (inner.kind == NodeKind::call &&
                                               (inner.name.starts_with("atomic") ||
                                                !study_.code.functions_named(inner.name).empty()));
           }).size() == 1;
  }

  [[nodiscard]] bool picks_one_thread(const Node& guard) const {
    return holds_any(guard,
                     [&](const Node& test) {
                       const Node& thread = study_.code.resolved(test[0]);
                       const bool is_comparison =
                           (test.name == "==" || test.name == "!=") && constant(test[1]);
                       return (is_comparison || test.is(NodeKind::unary, "!")) &&
                              (is_index(thread, "threadIdx") ||
                               study_.code.depends_on(thread, is_wave_size));
                     }) &&
           !holds_any(guard, [](const Node& test) { return test.name == "||"; });
  }

  [[nodiscard]] bool reaches(const Node& statement, const NodeTest& test) const {
    return std::ranges::any_of(study_.code.reached_from(statement),
                               [&](const Node* reached) { return holds_any(*reached, test); });
  }

  /// An atomic release if there is one; else the first plain store of zero.
  [[nodiscard]] const Node* release_after(const Node& acquisition) const {
    const NodeTest by_atomic = [&](const Node& node) {
      return node.kind == NodeKind::call &&
             ((node.name.starts_with("atomicExch") && constant(node[1]) == 0) ||
              (node.name.starts_with("atomicCAS") && constant(node[2]) == 0));
    };
    const NodeTest by_store = [&](const Node& node) {
      return node.is(NodeKind::assignment, "=") && constant(node[1]) == 0 &&
             (is_memory_write(node) || study_.code.declaration_of(node[0]) == nullptr ||
              study_.code.declaration_of(node[0])->parent == nullptr);
    };
    const Node& block = *acquisition.parent;
    for (const NodeTest& releases : {by_atomic, by_store}) {
      for (const Node* next = &acquisition + 1;
           block.kind == NodeKind::block && next <= &block.children.back(); ++next) {
        if (reaches(*next, releases)) {
          return next;
        }
      }
    }
    return nullptr;
  }

  /// Whether the statements can go into a block that lanes enter alone.
  [[nodiscard]] bool can_enclose(const Node& first, const Node& last) const {
    for (const Node* statement = &first; statement <= &last; ++statement) {
      const auto escapes = [&](const Node& node) {
        const Node* const loop = enclosing(node, NodeKind::loop);
        return node.kind == NodeKind::returns ||
               (node.kind == NodeKind::jump && (loop == nullptr || loop->begin < first.begin)) ||
               (node.kind == NodeKind::variable &&
                std::ranges::any_of(study_.code.uses_of(node.declaration),
                                    [&](const Node* use) { return use->begin >= last.end; }));
      };
      if (holds_any(*statement, escapes) || reaches(*statement, [](const Node& node) {
            return warp_call_of(node) != nullptr || node.name.starts_with("__syncthreads");
          })) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::vector<Edit> enclosed(const Node& first, const Node& last) const {
    const SourceText& source = study_.sources.at(first.place.file);
    const std::string line = std::string(source.line_end()) + source.indent_at(first.begin);
    const std::size_t after = source.token_at(last.end);
    const std::size_t end = source[after].is(";") ? source.end_of(after) : last.end;
    std::vector<Edit> edits{
        include_support(source, "warp32.h"),
        source.insert(
            first.begin,
            "for (warp32::Turns turns; turns.next();) if (turns.is_mine()) {" + line + "  "),
        source.insert(end, line + "}")};
    for (std::size_t at = source.text().find('\n', first.begin); at < end;
         at = source.text().find('\n', at + 1)) {
      edits.push_back(source.insert(at + 1, "  "));
    }
    return edits;
  }

  /// Round the loop itself, or round each call of a function that only takes the lock.
  [[nodiscard]] std::vector<Edit> turns_for(const Node& loop) const {
    const Node& function = *enclosing(loop, NodeKind::function);
    std::vector<Edit> edits;
    for (const Node* acquisition :
         release_after(loop) != nullptr ? Nodes{&loop} : study_.code.calls_of(function)) {
      const Node* const release = release_after(*acquisition);
      if (release == nullptr || !can_enclose(*acquisition, *release) ||
          !study_.sources.contains(acquisition->place.file)) {
        return {};
      }
      std::ranges::copy(enclosed(*acquisition, *release), std::back_inserter(edits));
    }
    return edits;
  }

  const Study& study_;
  const Kernel& kernel_;
};

}  // namespace

void find_spin_locks(const Study& study, Hazards& hazards) {
  for (const Kernel& kernel : kernels_of(study.code)) {
    LockFinder(study, kernel).find(hazards);
  }
}

}  // namespace assay::port

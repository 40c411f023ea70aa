// Code that takes a warp for 32 lanes, where a wave has 64.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/hazards/lanes.hpp"
#include "port/syntax/flow.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

constexpr const char* one_width =
    "Use one width throughout: logical warps of 32 lanes, on host and device.";

class WarpJudge {
 public:
  WarpJudge(const Study& study, const Kernel& kernel, Hazards& hazards)
      : study_(study),
        code_(study.code),
        kernel_(kernel),
        hazards_(hazards),
        wave_sizes_(kernel.find(is_wave_size)),
        literals_(kernel.find([&](const Node& node) { return assumes_32(node); })) {}

  void judge() {
    judge_widths();
    for (const Node* call : kernel_.find(warp_call_of)) {
      switch (warp_call_of(*call)->operation) {
        case WarpOperation::shuffle: judge_source_lane(*call); break;
        case WarpOperation::shuffle_up:
        case WarpOperation::shuffle_down: judge_shift(*call); break;
        case WarpOperation::ballot: judge_ballot(*call); break;
        case WarpOperation::vote: judge_vote(*call); break;
        case WarpOperation::shuffle_xor:
        case WarpOperation::barrier: break;
      }
    }
    judge_bit_words();
  }

 private:
  void add(const Node& node, HazardKind kind, Certainty certainty, std::string cause) {
    const WarpCall* const call = warp_call_of(node);
    Hazard hazard{
        .place = node.place,
        .kind = kind,
        .certainty =
            study_.target.has_wave_64() ? certainty : std::min(certainty, Certainty::possible),
        .cause = std::move(cause),
        .repair = call != nullptr
                      ? fmt::format("Call warp32::{}, which works within the caller's 32 lanes.",
                                    call->name.substr(2))
                      : one_width,
        .remedy = Remedy::logical_warps,
        .kernels = {kernel_.root().name}};
    hazards_.push_back(hazard);
    hazard.place = node.spelled;
    hazards_.push_back(std::move(hazard));
  }

  /// A shuffle's lane or distance, and its width.
  static const Node& operand_of(const Node& call) {
    return call[warp_call_of(call)->has_mask ? 2 : 1];
  }
  static const Node& width_of(const Node& call) {
    return call[warp_call_of(call)->has_mask ? 3 : 2];
  }

  [[nodiscard]] bool has_own_width(const Node& call) const {
    return width_of(call).end != 0 && !code_.depends_on(width_of(call), is_wave_size);
  }

  [[nodiscard]] bool follows_wave() const { return !wave_sizes_.empty() && literals_.empty(); }

  /// A distance that starts at 16, or that doubles up to 32.
  [[nodiscard]] bool spans_32(const Node& distance) const {
    const auto is_16 = [&](const Node* value) { return code_.constant_of(*value) == 16; };
    const auto is_bounded = [&](const Node* use) {
      const Node& test = *use->parent;
      return (test.name == "<" && code_.constant_of(test[1]) == 32) ||
             (test.name == "<=" && code_.constant_of(test[1]) == 16);
    };
    return is_16(&distance) ||
           (distance.kind == NodeKind::reference &&
            (std::ranges::any_of(code_.values_of(distance.declaration), is_16) ||
             std::ranges::any_of(code_.uses_of(distance.declaration), is_bounded)));
  }

  [[nodiscard]] bool assumes_32(const Node& node) const {
    const WarpCall* const call = warp_call_of(node);
    if (call != nullptr && call->operation <= WarpOperation::shuffle_xor) {
      return code_.constant_of(width_of(node)) == 32 ||
             (call->operation == WarpOperation::shuffle ? code_.constant_of(operand_of(node)) == 31
                                                        : spans_32(operand_of(node)));
    }
    return kernel_.is_lane_of_32(node) || kernel_.is_warp_of_32(node);
  }

  /// The parts of a launch that count threads in 32s.
  [[nodiscard]] Nodes launches_by_32() const {
    Nodes found;
    for (const Node* launch : kernel_.launches()) {
      const Node& configuration = (*launch)[0];
      const auto block = code_.extent_of(configuration[1]);
      const Node* factor = block && block->front() == 32 ? launch : nullptr;
      const auto is_factor = [&](const Node& node) {
        const bool scales = (node.name == "*" || node.name == "/") &&
                            node.kind == NodeKind::binary &&
                            (code_.constant_of(node[0]) == 32 || code_.constant_of(node[1]) == 32);
        factor = scales ? &node : factor;
        return scales;
      };
      if (!code_.depends_on(configuration, is_asked_wave_size) &&
          (code_.depends_on(configuration, is_factor) || factor != nullptr)) {
        found.push_back(factor);
      }
    }
    return found;
  }

  void judge_widths() {
    constexpr HazardKind kind = HazardKind::warpsize_mixed_with_32;
    const Nodes others = literals_.empty() ? launches_by_32() : literals_;
    for (const Node* use : wave_sizes_) {
      if (others.empty()) {
        add(*use, HazardKind::warpsize_follows_wave, Certainty::possible,
            "warpSize is 64 here, which is right only if all that depends on it follows.");
      } else {
        add(*use, kind, Certainty::likely,
            fmt::format("warpSize is 64 here, but {} counts in warps of 32.",
                        literals_.empty() ? "the kernel's launch" : "other code of the kernel"));
      }
    }
    for (const Node* other : wave_sizes_.empty() ? Nodes() : others) {
      add(*other, kind, Certainty::likely,
          "This counts in warps of 32, but the kernel also follows warpSize, which is 64.");
    }
    for (const Node* launch : kernel_.launches()) {
      const Node* asked = nullptr;
      const auto is_asked = [&](const Node& node) {
        asked = &node;
        return is_asked_wave_size(node);
      };
      if (!literals_.empty() && code_.depends_on(*launch, is_asked)) {
        add(*asked, kind, Certainty::likely,
            fmt::format("The device reports 64 here, but {} counts in warps of 32.",
                        kernel_.root().name));
      }
    }
  }

  /// Of a call that takes in the whole wave.
  [[nodiscard]] Certainty certainty_of_merging(const Node& call) const {
    if (kernel_.is_in_first_warp(call)) {
      return Certainty::harmless;
    }
    return follows_wave() ? Certainty::possible : Certainty::likely;
  }

  void judge_source_lane(const Node& call) {
    if (has_own_width(call)) {
      return;
    }
    const Node& source = operand_of(call);
    const bool is_own_lanes =
        code_.depends_on(source, warp_call_of) ||
        (kernel_.varies_by_thread(source) &&
         !code_.depends_on(source, [&](const Node& node) { return kernel_.is_lane_of_32(node); }));
    add(call, HazardKind::shuffle_absolute_lane,
        std::min(certainty_of_merging(call),
                 is_own_lanes ? Certainty::possible : Certainty::certain),
        "With the default width, the source lane counts from the start of the 64-lane wave, so "
        "lanes 32 to 63 read from the warp below theirs.");
  }

  /// Whether a lane's result can reach memory with no test of which lane it is.
  [[nodiscard]] bool is_kept_by_all(const Node& call) const {
    bool is_kept = false;
    follow_result(code_, call, [&](const Node& node) {
      const Node& user = *node.parent;
      if (std::ranges::any_of(guards_of(node), [&](const Node* guard) {
            return guard->parent->kind != NodeKind::loop && kernel_.picks_lanes(*guard) &&
                   (&node == &call || std::ranges::count(guards_of(call), guard) == 0);
          })) {
        return false;
      }
      is_kept |= (user.kind == NodeKind::assignment && &node == &user[1] &&
                  local_assigned_by(code_, user) == nullptr) ||
                 (user.kind == NodeKind::call && user.name.starts_with("atomic"));
      return warp_call_of(user) == nullptr ||
             warp_call_of(user)->operation != WarpOperation::shuffle;
    });
    return is_kept;
  }

  void judge_shift(const Node& call) {
    if (has_own_width(call)) {
      return;
    }
    const bool is_up = warp_call_of(call)->operation == WarpOperation::shuffle_up;
    if (is_kept_by_all(call)) {
      add(call, is_up ? HazardKind::shuffle_unguarded_scan : HazardKind::shuffle_crosses_warps,
          certainty_of_merging(call),
          "With the default width, lanes at the edge of a warp read from the neighbouring warp "
          "instead of keeping their own value, and nothing discards their results.");
    } else {
      add(call, is_up ? HazardKind::shuffle_up_guarded : HazardKind::shuffle_down_leader_only,
          Certainty::harmless,
          "Lanes at the edge of a warp read from the neighbouring warp, which matters only if "
          "their results are used.");
    }
  }

  void judge_ballot(const Node& call) {
    bool is_cut = false;
    follow_result(code_, call, [&](const Node& node) {
      const bool is_set = &node == &call || node.kind == NodeKind::reference ||
                          node.kind == NodeKind::cast || node.name == "&" || node.name == "~" ||
                          !code_.functions_named(node.name).empty();
      is_cut |= is_set && node.converted_bytes >= 2 && node.converted_bytes < 8;
      return is_set;
    });
    if (is_cut) {
      add(call, HazardKind::ballot_truncation,
          kernel_.is_in_first_warp(call) ? Certainty::harmless : Certainty::likely,
          "The set of lanes has 64 bits and is kept in 32, so lanes 32 to 63 see the bits of the "
          "warp below theirs.");
    } else if (warp_call_of(*call.parent) == nullptr || &call != &(*call.parent)[0]) {
      add(call, HazardKind::warp_vote_merged, certainty_of_merging(call),
          "The set holds the lanes of two warps, with those of the second from bit 32 on.");
    }
  }

  /// A loop that goes on while any lane has work only idles a little longer.
  void judge_vote(const Node& call) {
    const bool steers_loop = call.parent->kind == NodeKind::loop;
    add(call, HazardKind::warp_vote_merged,
        std::min(certainty_of_merging(call),
                 steers_loop ? Certainty::possible : Certainty::certain),
        fmt::format("{} covers the whole wave, so it merges two warps.", call.name));
  }

  void judge_bit_words() {
    const auto is_bit = [&](const Node& node) {
      return node.is(NodeKind::binary, "<<") && node.bytes == 4 && code_.constant_of(node[0]) == 1;
    };
    for (const Node* bit : kernel_.find(is_bit)) {
      if (code_.depends_on((*bit)[1], is_wave_size)) {
        add(*bit, HazardKind::word_and_warp_size, Certainty::likely,
            "The size of a warp stands for the bits of a word here, and a word has only 32.");
      } else if (const Node* const constant = constant_shared_with_warps((*bit)[1])) {
        add(*constant, HazardKind::word_and_warp_size, Certainty::harmless,
            "One constant is both the bits of a word and the lanes of a warp. It is right at 32; "
            "split it before making either 64.");
      }
    }
  }

  /// The named 32 in `index % WIDTH`, if a shuffle takes the same one for its width.
  [[nodiscard]] const Node* constant_shared_with_warps(const Node& position) const {
    const Node& width = code_.resolved(position)[1];
    const bool is_named =
        width.value == 32 && (width.is_from_macro() || !width.declaration.empty());
    return is_named && std::ranges::any_of(
                           literals_,
                           [&](const Node* other) {
                             return warp_call_of(*other) != nullptr &&
                                    (width.is_from_macro()
                                         ? width_of(*other).spelled == width.spelled
                                         : width_of(*other).declaration == width.declaration);
                           })
               ? &width
               : nullptr;
  }

  const Study& study_;
  const Code& code_;
  const Kernel& kernel_;
  Hazards& hazards_;
  Nodes wave_sizes_;
  Nodes literals_;  ///< What counts in warps of 32.
};

void find_constant_wave_sizes(const Study& study, Hazards& hazards) {
  for (const Diagnostic& diagnostic : study.diagnostics) {
    if (!contains(diagnostic.text, "initializer of 'warpSize' is not a constant") ||
        !study.sources.contains(diagnostic.place.file)) {
      continue;
    }
    const bool is_refused = study.target.rocm.first >= 7;
    Hazard& hazard = hazards.emplace_back(
        Hazard{.place = diagnostic.place,
               .kind = HazardKind::warpsize_constant_expression,
               .certainty = is_refused ? Certainty::certain : Certainty::possible,
               .cause = "From ROCm 7 on, warpSize is no constant expression.",
               .repair = "Use the constant 32, with logical warps of 32 lanes throughout.",
               .remedy = Remedy::logical_warps});
    const SourceText& source = study.sources.at(diagnostic.place.file);
    for (std::size_t index = 0; is_refused && index < source.size(); ++index) {
      if (source[index].is("warpSize") && source[index].line == diagnostic.place.line) {
        hazard.baseline_edits.push_back(
            source.replace(index, study.target.has_wave_64() ? "64" : "32"));
      }
    }
  }
}

}  // namespace

void find_warp_hazards(const Study& study, Hazards& hazards) {
  for (const Kernel& kernel : kernels_of(study.code)) {
    WarpJudge(study, kernel, hazards).judge();
  }
  find_constant_wave_sizes(study, hazards);
  for (const Place& place : places_asking_wave_size(study.files)) {
    hazards.push_back(
        {.place = place,
         .kind = HazardKind::warpsize_follows_wave,
         .certainty = Certainty::possible,
         .cause = "The device reports 64 here, which is right only if its kernels follow.",
         .repair = one_width,
         .remedy = Remedy::logical_warps});
  }
}

}  // namespace assay::port

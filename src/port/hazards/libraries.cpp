// Parts of CUDA's libraries that HIP's lack, or that differ there.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

/// What has no mechanical repair, by a word or a header that betrays it.
struct Lack {
  const char* pattern;
  HazardKind kind;
  const char* cause;
  const char* repair;
};

constexpr std::array<Lack, 4> lacks{{
    {"mma\\.h|wmma", HazardKind::wmma,
     "HIP has no mma.h, and a fragment on AMD spans 64 threads, not 32.",
     "Use rocWMMA, and give each tile to a wave of 64 threads."},
    {"this_cluster|cluster_group|__cluster_dims__", HazardKind::cooperative_groups,
     "AMD's GPUs have no clusters of blocks.",
     "Exchange through global memory, or use a larger block."},
    {"cuda/"
     "(barrier|pipeline|atomic|semaphore|latch)|cuda_pipeline(_primitives)?\\.h|cuda_awbarrier\\.h",
     HazardKind::libcudacxx, "ROCm has no asynchronous copies or barriers of libcu++.",
     "Use plain loads, atomics and __syncthreads."},
    {"__hip_fp8\\w*_e[45]m[23]", HazardKind::fp8,
     "FP8 on gfx942 is FNUZ, whose E4M3 ends at 240; NVIDIA's is OCP, which ends at 448.",
     "Choose the type, such as __hip_fp8_e4m3_fnuz, and the scale for each target."},
}};

void find_lacks(const Study& study, Hazards& hazards) {
  for (const Lack& lack : lacks) {
    if (lack.kind == HazardKind::fp8 && !study.target.architecture.starts_with("gfx94")) {
      continue;
    }
    const RE2 pattern(lack.pattern);
    std::set<Place> places;
    const auto add = [&](const SourceText& source, std::size_t index, std::string_view text) {
      if (RE2::FullMatch(text, pattern) && places.insert(place_of(source, index)).second) {
        hazards.push_back(
            {place_of(source, index), lack.kind, Certainty::certain, lack.cause, lack.repair});
      }
    };
    study.for_each_include([&](const SourceText& source, const Include& include) {
      add(source, include.tokens.begin, include.name);
    });
    study.for_each_token([&](const SourceText& source, std::size_t index) {
      if (source[index].is_word() &&
          (!source[index].is("wmma") || source[index + 2].is("fragment"))) {
        add(source, index, source[index].text);
      }
    });
  }
}

/// The template arguments that open at `open`.
std::vector<TokenRange> template_arguments(const SourceText& source, std::size_t open) {
  std::vector<TokenRange> arguments{{open + 1, open + 1}};
  int depth = 0;
  for (std::size_t index = open + 1; index < source.size() && !source[index].is(";"); ++index) {
    depth += static_cast<int>(source[index].is_any({"<", "("})) -
             static_cast<int>(source[index].is_any({">", ")"}));
    if (depth < 0) {
      return arguments;
    }
    if (depth == 0 && source[index].is(",")) {
      arguments.push_back({index + 1, index + 1});
    } else {
      arguments.back().end = index + 1;
    }
  }
  return {};
}

void find_cub_warps(const Study& study, Hazards& hazards) {
  // What stands before the width, where that has a default.
  static const std::map<std::string_view, std::vector<std::string>> defaults{
      {"WarpReduce", {""}},
      {"WarpScan", {""}},
      {"WarpExchange", {"", ""}},
      {"WarpMergeSort", {"", ""}},
      {"WarpLoad", {"", "", ", hipcub::WARP_LOAD_DIRECT"}},
      {"WarpStore", {"", "", ", hipcub::WARP_STORE_DIRECT"}}};
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const auto found = defaults.find(source[index].text);
    if (found == defaults.end() || !source[index + 1].is("<") ||
        !contains(source.text(), "hipcub") ||
        (source[index - 1].is("::") && !source[index - 2].is("hipcub"))) {
      return;
    }
    const std::vector<TokenRange> arguments = template_arguments(source, index + 1);
    if (!arguments.empty() && arguments.size() <= found->second.size()) {
      const std::string skipped =
          arguments.size() < found->second.size() ? found->second.back() : "";
      hazards.push_back(
          {.place = place_of(source, index),
           .kind = HazardKind::cub_warp_width,
           .certainty = study.target.has_wave_64() ? Certainty::likely : Certainty::harmless,
           .cause = fmt::format("hipCUB's {} spans 64 lanes by default, where CUB's spans 32.",
                                found->first),
           .repair = "Give it the logical width 32.",
           .remedy = Remedy::logical_warps,
           .edits = {source.insert(source.end_of(arguments.back().end - 1), skipped + ", 32")}});
    }
  });
}

void find_group_algorithms(const Study& study, Hazards& hazards) {
  const auto hazard_at = [](const SourceText& source, std::size_t index) {
    return Hazard{
        .place = place_of(source, index),
        .kind = HazardKind::cooperative_groups,
        .cause = "ROCm 7.0 has no reductions, scans or asynchronous copies on cooperative groups.",
        .repair = "Use those of groups.h, which are made of shuffles and plain copies.",
        .edits = {include_support(source, "groups.h")}};
  };
  bool is_included = false;
  study.for_each_include([&](const SourceText& source, const Include& include) {
    if (RE2::FullMatch(include.name, R"(cooperative_groups/(reduce|scan|memcpy_async)\.h)")) {
      is_included = true;
      hazards.push_back(hazard_at(source, include.tokens.begin));
      hazards.back().edits.push_back(
          source.replace(include.tokens, "<hip/hip_cooperative_groups.h>"));
    }
  });
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    if (is_included && source[index - 1].is("::") &&
        source[index - 2].is_any({"cg", "cooperative_groups"}) &&
        source[index].is_any({"reduce", "inclusive_scan", "exclusive_scan", "memcpy_async"})) {
      hazards.push_back(hazard_at(source, index));
    }
  });
}

/// The names that textures.h has its own versions of, by the names that they replace.
std::map<std::string, std::string> texture_names() {
  const std::string header = support_header("texture_objects.h") + support_header("textures.h");
  std::map<std::string, std::string> names;
  for (const Token& token : compile::tokenize_source(header)) {
    if (std::string rest; RE2::FullMatch(token.text, R"(soft(_?[A-Za-z]\w*))", &rest)) {
      const bool is_device_call = RE2::PartialMatch(rest, R"(^(Tex|Surf)(\d|Cubemap))");
      names[is_device_call ? lower_case(rest.substr(0, 1)) + rest.substr(1) : "hip" + rest] =
          token.text;
    } else if (token.text.starts_with("make_soft")) {
      names[replace_all(token.text, "soft", "hip")] = token.text;
    }
  }
  return names;
}

void find_textures(const Study& study, Hazards& hazards) {
  static const RE2 fetch(R"((tex|surf)(\dD|Cubemap)\w*)");
  const std::size_t first = hazards.size();
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    if (!study.target.has_textures() && source[index + 1].is_any({"<", "("}) &&
        !is_declared_at(source, index) && RE2::FullMatch(source[index].text, fetch)) {
      hazards.push_back(
          {.place = place_of(source, index),
           .kind = HazardKind::texture,
           .cause = fmt::format("{} has no texture units.", study.target.architecture),
           .repair = "Fetch and filter with plain loads, by way of textures.h."});
    }
  });
  if (hazards.size() == first) {
    return;
  }
  const auto names = texture_names();
  std::vector<Edit> edits;
  for (const SourceText* file : study.files) {
    const SourceText& source = *file;
    for (std::size_t index = 0; index < source.size(); ++index) {
      const auto name = names.find(std::string(source[index].text));
      const bool is_reference = source[index].is("texture") && source[index + 1].is("<");
      if (name != names.end() || is_reference) {
        edits.push_back(
            source.replace(index, is_reference ? "__managed__ softTexture" : name->second));
        edits.push_back(include_support(source, "textures.h"));
      }
    }
  }
  // Each of the hazards is repaired by all of the edits.
  for (std::size_t index = first; !edits.empty() && index < hazards.size(); ++index) {
    hazards[index].edits = index == first ? edits : std::vector{edits.front()};
  }
}

}  // namespace

void find_library_hazards(const Study& study, Hazards& hazards) {
  for (const auto find : {find_lacks, find_cub_warps, find_group_algorithms, find_textures}) {
    find(study, hazards);
  }
}

}  // namespace assay::port

#include "lanes/compile.hpp"

#include "base/cache_entry.hpp"
#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "compile/depfile.hpp"
#include "compile/recipe.hpp"
#include "lanes/refusal.hpp"
#include "lanes/rewrite/rewrite.hpp"

namespace assay::lanes {
namespace {

using compile::Language;

constexpr std::uintmax_t max_preprocessed_bytes = 256 << 20;

fs::path find_gcc() {
  const auto path = find_program("g++");
  if (!path) {
    throw missing("the lane model compiles with g++, which was not found; install g++ 11 or later");
  }
  return *path;
}

/// HIP programs are often named .cpp.
Language dialect_of(const Compilation& job, const fs::path& source) {
  if (job.treatments.contains(source)) {
    return job.treatments.at(source).dialect;
  }
  const Language language = compile::language_of(source).value_or(Language::cxx);
  if (language != Language::cxx) {
    return language;
  }
  const std::string text = read_file(job.folder / source);
  if (contains(text, "hip/hip_")) {
    return Language::hip;
  }
  return contains(text, "__global__") ? Language::cuda : Language::cxx;
}

const Command& flags_of(const Compilation& job, const fs::path& source) {
  return job.treatments.contains(source) ? job.treatments.at(source).flags : job.flags;
}

Command dialect_flags(Language dialect, int wave_size) {
  if (dialect == Language::cxx) {
    return wave_size == 64 ? Command{"-D__HIP_PLATFORM_AMD__"} : Command{};
  }
  Command flags{"-include", dialect == Language::hip || wave_size == 64 ? "hip/hip_runtime.h"
                                                                        : "cuda_runtime.h"};
  // A straight translation turns a test of __CUDACC__ into one that holds.
  if (dialect == Language::cuda || wave_size == 32) {
    flags.emplace_back("-D__CUDACC__");
  }
  if (wave_size == 64) {
    extend(flags, {"-D__HIPCC__", "-D__HIP__", "-D__HIP_PLATFORM_AMD__"});
  } else {
    extend(flags, {"-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0"});
    extend(flags, dialect == Language::hip ? Command{"-D__HIPCC__", "-D__HIP_PLATFORM_NVIDIA__"}
                                           : Command{});
  }
  return flags;
}

Command device_pass_flags(Language dialect, int wave_size) {
  if (wave_size == 64) {
    return {"-D__HIP_DEVICE_COMPILE__",
            "-D__AMDGCN__",
            "-D__GFX9__",
            "-D__gfx942__",
            "-D__AMDGCN_WAVEFRONT_SIZE=64",
            "-D__AMDGCN_WAVEFRONT_SIZE__=64"};
  }
  return dialect == Language::hip ? Command{"-D__CUDA_ARCH__=900", "-D__HIP_DEVICE_COMPILE__"}
                                  : Command{"-D__CUDA_ARCH__=900"};
}

Command users_preprocessor_flags(const Compilation& job, const fs::path& source) {
  return compile::preprocessor_flags_in(flags_of(job, source), job.folder);
}

std::string standard_of(const Compilation& job, const fs::path& source) {
  const Command flags = compile::make_recipe(Language::cxx, flags_of(job, source), "").flags;
  const bool is_17 = std::ranges::any_of(flags, [](const std::string& flag) {
    return contains(flag, "-std") && flag.ends_with("++17");
  });
  return is_17 ? "-std=gnu++17" : "-std=gnu++20";
}

Command preprocessor_flags(const Compilation& job, const fs::path& source) {
  Command flags{"-I", layout::include_folder() / "assay/lanes",
                fmt::format("-DASSAY_LANES_WAVE={}", job.wave_size)};
  extend(flags, layout::include_flags());
  extend(flags, source.extension() == ".c" ? Command{"-x", "c"}
                                           : Command{standard_of(job, source), "-x", "c++"});
  if (job.product != Product::program) {
    flags.emplace_back("-DASSAY_LANES_MODULE");
  }
  extend(flags, dialect_flags(dialect_of(job, source), job.wave_size));
  extend(flags, users_preprocessor_flags(job, source));
  return flags;
}

Command code_flags(const Compilation& job, const fs::path& source) {
  // GPU compilers take much that GCC's defaults do not, and none assumes strict aliasing in
  // practice.
  Command flags{standard_of(job, source),
                "-w",
                "-fpermissive",
                "-fPIC",
                "-fno-plt",
                "-fdata-sections",
                "-fno-strict-aliasing",
                "-fwrapv",
                "-fno-optimize-sibling-calls",
                "-fno-show-column",
                "-fmax-errors=10"};
  // The sanitizers' calls go to the model's runtime, which also takes over a few library calls.
  const bool is_host_code =
      job.treatments.contains(source) && dialect_of(job, source) == Language::cxx;
  extend(flags,
         job.product == Product::host_module || is_host_code
             ? Command{"-O3"}
             : Command{"-O1", "-fsanitize=thread,alignment", "--param=tsan-distinguish-volatile=1",
                       "--param=tsan-instrument-func-entry-exit=0", "-fno-builtin-memcpy",
                       "-fno-builtin-memmove", "-fno-builtin-memset", "-fno-builtin-printf"});
  return flags;
}

class Builder {
 public:
  Builder(const Compilation& job, fs::path cache) : job_(job), cache_(std::move(cache)) {}

  [[nodiscard]] Source build(const fs::path& output) const {
    make_folder(cache_, "set ASSAY_CACHE to another");
    std::vector<fs::path> sources = job_.sources;
    Command libraries;
    for (const std::string& input :
         compile::make_recipe(Language::cxx, job_.flags, "").link_inputs) {
      if (compile::language_of(input)) {
        sources.emplace_back(input);
      } else if (!input.starts_with("-lcuda") && input != "-lamdhip64") {
        libraries.push_back(input);
      }
    }
    Command objects(sources.size());
    parallel_for_each(sources.size(),
                      [&](std::size_t index) { objects[index] = object_of(sources[index]); });
    link(objects, libraries, output);
    return describe(sources.front());
  }

 private:
  void run(const Command& arguments, std::string_view subject) const {
    Command command{"env", "LC_ALL=C", gcc_};  // Its messages are read.
    extend(command, arguments);
    const ProcessOutput output = run_process(command, job_.folder);
    if (output.succeeded) {
      return;
    }
    if (const auto refusal = refusal_in(output.text)) {
      throw missing("{}", *refusal);
    }
    throw bad_input("{} does not compile at wave {}:\n{}", subject, job_.wave_size,
                    trim(output.text));
  }

  [[nodiscard]] std::string preprocess(const fs::path& source, Command flags,
                                       const fs::path& scratch) const {
    extend(flags, {"-E", "-w", "-MMD", "-MF", depfile_of(source), source, "-o", scratch});
    run(flags, source.string());
    if (fs::file_size(scratch) > max_preprocessed_bytes) {
      throw bad_input("{} expands past the limit of {} MiB", source.string(),
                      max_preprocessed_bytes >> 20U);
    }
    return read_file(scratch);
  }

  [[nodiscard]] std::string plain_text_of(const fs::path& source, const fs::path& scratch) const {
    Command flags = preprocessor_flags(job_, source);
    if (source.extension() == ".c") {
      return preprocess(source, flags, scratch);
    }
    const std::string host_pass = preprocess(source, flags, scratch);
    if (const auto refusal = refusal_of_headers(host_pass)) {
      throw missing("{}: {}", source.string(), *refusal);
    }
    const Language dialect = dialect_of(job_, source);
    extend(flags, device_pass_flags(dialect, job_.wave_size));
    return rewrite(dialect == Language::cxx ? host_pass : preprocess(source, flags, scratch),
                   host_pass);
  }

  [[nodiscard]] fs::path object_of(const fs::path& source) const {
    const TemporaryFolder scratch;
    const fs::path text_file = scratch.path() / "source.ii";
    const std::string text = plain_text_of(source, text_file);
    Command flags = source.extension() == ".c"
                        ? Command{"-O2", "-w", "-fPIC", "-fcommon", "-x", "cpp-output"}
                        : code_flags(job_, source);
    fs::path object = cache_ / (sha256(version_ + shell_text(flags) + text).substr(0, 32) + ".o");
    if (!is_sealed(object)) {
      write_file_atomically(text_file, text);
      extend(flags, {"-c", text_file, "-o", scratch.path() / "source.o"});
      run(flags, source.string());
      write_file_atomically(object, read_file(scratch.path() / "source.o"));
      seal(object);
    }
    return object;
  }

  [[nodiscard]] fs::path depfile_of(const fs::path& source) const {
    return scratch_.path() / (sha256(source.string()) + ".d");
  }

  [[nodiscard]] Source describe(const fs::path& path) const {
    Source source{.path = path,
                  .sha256 = sha256(read_file(job_.folder / path)),
                  .compiler = split(version_, "\n").at(0) + ", for the lane model",
                  .flags = code_flags(job_, path)};
    extend(source.flags, users_preprocessor_flags(job_, path));
    for (const std::string& name : compile::parse_depfile(read_file(depfile_of(path)))) {
      if (const fs::path header = (job_.folder / name).lexically_normal();
          name != path && !is_within(name, layout::include_folder() / "assay") &&
          fs::exists(header)) {
        source.headers.push_back({header, sha256(read_file(header))});
      }
    }
    return source;
  }

  void link(Command command, const Command& libraries, const fs::path& output) const {
    const fs::path runtime = layout::module("liblanes");
    std::ranges::copy_if(job_.flags, std::back_inserter(command), [](const std::string& flag) {
      return flag.starts_with("-L") && flag.size() > 2;
    });
    extend(command, libraries);
    extend(command, job_.link_flags);
    extend(command,
           {runtime, "-pthread", "-Wl,--no-undefined,--sort-section=alignment", "-o", output});
    if (job_.product != Product::program) {
      extend(command, {"-shared", "-Wl,-rpath,$ORIGIN"});  // For the built-in ones, once moved.
    }
    extend(command, {"-Xlinker", "-rpath", "-Xlinker", runtime.parent_path()});
    for (const char* name : {"memcpy", "memmove", "memset", "malloc", "free", "_Znwm", "_Znam",
                             "_ZdlPvm", "_ZdaPv", "printf", "__assert_fail"}) {
      command.push_back(fmt::format("-Wl,--wrap={}", name));
    }
    run(command, job_.sources.front().string());
  }

  const Compilation& job_;
  fs::path cache_;
  TemporaryFolder scratch_;
  fs::path gcc_ = find_gcc();
  std::string version_ = run_process({gcc_, "--version"}).text;
};

}  // namespace

Source compile(const Compilation& job, const fs::path& output, const fs::path& cache) {
  return Builder(job, cache / "lanes").build(output);
}

}  // namespace assay::lanes

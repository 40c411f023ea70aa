// Turns hazards, and what running the baseline has shown of them, into edits and findings.
#pragma once

#include "port/hazards/find.hpp"
#include "port/verify/verifier.hpp"

namespace assay::port {

class Repairs {
 public:
  /// `translated` is `original` after the straight translation, and `hazards` has an entry for
  /// each program.
  Repairs(const Project& project, const Files& original, const Files& translated,
          const Sources& sources, std::vector<ProgramHazards> hazards);

  [[nodiscard]] const std::vector<std::string>& errors_of(std::size_t program) const {
    return hazards_[program].errors;
  }

  [[nodiscard]] Files baseline() const;
  [[nodiscard]] std::vector<PortEdit> baseline_edits() const;

  using Compile = std::function<std::vector<CompileError>(const Files&)>;

  /// Gives the baseline those doubtful edits that the compiler turns out to need.
  void make_baseline_compile(std::size_t program, const Compile& compile);

  [[nodiscard]] bool follows_wave_size(std::size_t program) const;

  /// In this order, each with a check for every program.
  void learn_from_baseline(std::vector<Checked> checks);
  void make_port_compile(std::size_t program, const Compile& compile);
  [[nodiscard]] Files ported() const;
  void learn_from_port(const std::vector<Checked>& checks);

  [[nodiscard]] std::vector<PortFinding> findings() const;

 private:
  [[nodiscard]] std::vector<const SourceText*> files_in(std::size_t program) const;
  [[nodiscard]] std::vector<Edit> edits_of_baseline() const;
  [[nodiscard]] std::vector<Edit> edits_of_port() const;
  [[nodiscard]] bool is_repaired(std::size_t program, const Hazard& hazard) const;
  [[nodiscard]] unsigned line_in_input(const Place& place) const;
  [[nodiscard]] std::optional<Place> place_before(const std::vector<Edit>& edits,
                                                  const std::string& file, unsigned line) const;
  void add_fault(std::size_t program, const JournalFault& fault, const std::vector<Edit>& edits,
                 bool is_of_port);
  bool confirm_at_lines(std::size_t program, const std::vector<CompileError>& errors,
                        const std::vector<Edit>& edits, bool is_for_baseline);
  void choose_logical_warps();
  void blame(std::size_t program);

  const Project& project_;
  const Files& original_;
  const Files& translated_;
  const Sources& sources_;
  std::vector<ProgramHazards> hazards_;
  std::vector<Edit> preludes_;  ///< The includes that nvcc makes by itself.
  std::vector<Checked> baseline_checks_;
  std::vector<bool> has_logical_warps_;
  std::set<Place> still_failing_;
};

}  // namespace assay::port

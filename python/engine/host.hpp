#pragma once

#include "harness/problem/python_host.hpp"
#include "object.hpp"

namespace assay::python {

/// Turns the problems of the package's _host module into declarations.
class Host final : public PythonHost {
 public:
  void attach(Device& device) override;
  std::vector<ProblemBlock> blocks_of(const std::string& path,
                                      const std::optional<std::string>& present_path) override;
  PythonCode code_of(const std::string& path) override;

  /// The one that was attached last.
  [[nodiscard]] Device& device() const { return *device_; }

 private:
  void define(const Object& block, Declaration& declaration);
  void add_variants(const Object& block, Declaration& declaration) const;

  Device* device_ = nullptr;

  /// The problem at the shape that is being declared, for the blocks that extend it. Its
  /// declaration owns it.
  const Object* instance_ = nullptr;
};

}  // namespace assay::python

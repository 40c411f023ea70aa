// The values of a tunable variant's parameters. docs/tune.md is the guide.
#pragma once

#include <assay/detail/abi.hpp>
#include <assay/text.hpp>

#include <cstring>
#include <stdexcept>
#include <string>

namespace assay {

/// One point of a variant's space. It is valid only during the call that it is passed to.
class Config {
 public:
  explicit Config(const detail::Call& call)
      : settings_(call.settings), count_(call.setting_count) {}

  int operator[](Text name) const {
    for (std::size_t index = 0; index < count_; ++index) {
      if (std::strcmp(settings_[index].name, name.c_str()) == 0) {
        return settings_[index].value;
      }
    }
    throw std::invalid_argument(std::string("the variant has no parameter '") + name.c_str() +
                                "'; declare it with tune");
  }

 private:
  const detail::Setting* settings_;
  std::size_t count_;
};

/// A macro that the tuner sets with -D. ASSAY_MACRO makes one.
struct Macro {
  const char* name;
  int value;
};

}  // namespace assay

#define ASSAY_MACRO(name) (::assay::Macro{#name, (name)})

#pragma once

#include <utility>

namespace assay {

/// A string argument: a literal or a std::string. Assay copies it.
class Text {
 public:
  Text(const char* text) : text_(text) {}

  template <class String, class = decltype(std::declval<const String&>().c_str())>
  Text(const String& text) : text_(text.c_str()) {}

  [[nodiscard]] const char* c_str() const { return text_; }

 private:
  const char* text_;
};

}  // namespace assay

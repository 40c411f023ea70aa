// Turns libclang's locations into places within the user's project.
#pragma once

#include "port/syntax/libclang/cursors.hpp"

#include <filesystem>

namespace assay::port::libclang {

class UserFiles {
 public:
  explicit UserFiles(std::filesystem::path root) : root_(std::move(root)) {}

  /// The path from the project's root. Empty for a file outside the project.
  const std::string& name_of(CXFile file) {
    const auto [entry, is_new] = names_.try_emplace(file);
    if (is_new && file != nullptr) {
      const std::filesystem::path path =
          (root_ / take(clang_getFileName(file))).lexically_normal().lexically_relative(root_);
      const bool is_inside = !path.empty() && *path.begin() != "..";
      entry->second = is_inside ? path.string() : "";
    }
    return entry->second;
  }

  /// For a macro's body, where the macro is used. For a macro's argument, where that is written.
  Place place_of(CXSourceLocation location) { return locate(location, clang_getFileLocation); }

  /// For a macro's body, the macro's definition.
  Place spelling_place_of(CXSourceLocation location) {
    return locate(location, clang_getSpellingLocation);
  }

  /// What a library's macro declares counts as the user's, if the user's file expands the macro.
  bool has(CXCursor cursor) {
    return !locate(clang_getCursorLocation(cursor), clang_getExpansionLocation).file.empty();
  }

 private:
  using Locator = void(CXSourceLocation, CXFile*, unsigned*, unsigned*, unsigned*);

  Place locate(CXSourceLocation location, Locator* locator) {
    CXFile file = nullptr;
    unsigned line = 0;
    locator(location, &file, &line, nullptr, nullptr);
    return {name_of(file), line};
  }

  std::filesystem::path root_;
  std::map<CXFile, std::string> names_;
};

}  // namespace assay::port::libclang

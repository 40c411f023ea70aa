#pragma once

#include "base/files.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace assay {

/// One row of a query. A column that the query lacks reads as null.
class DatabaseRow {
 public:
  explicit DatabaseRow(sqlite3_stmt* statement);

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view column) const;
  [[nodiscard]] std::int64_t integer_or_zero(std::string_view column) const {
    return integer(column).value_or(0);
  }
  [[nodiscard]] std::optional<double> real(std::string_view column) const;
  [[nodiscard]] std::string_view text(std::string_view column) const;

 private:
  /// Nothing if the column is absent or null.
  [[nodiscard]] std::optional<int> find(std::string_view column) const;

  sqlite3_stmt* statement_;
  std::vector<std::string> columns_;
};

/// Somebody else's SQLite file. Nothing is written to it or beside it.
class Database {
 public:
  explicit Database(const fs::path& path);

  /// Whether there is a table or a view of this name.
  [[nodiscard]] bool has(const std::string& table);

  /// Runs a query. If it fails, the rows so far stand and fault() says why.
  void for_each(const std::string& query, const std::function<void(const DatabaseRow&)>& on_row);

  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unique_ptr<std::uint64_t> steps_left_;
  std::optional<std::string> fault_;
};

}  // namespace assay

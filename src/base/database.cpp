#include "base/database.hpp"

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace assay {
namespace {

// A view can loop for ever. Real files take under five of SQLite's steps for each of their bytes.
constexpr std::uint64_t steps_per_byte = 200;
constexpr int steps_per_check = 10'000;

std::string uri_of(const fs::path& path) {
  std::string text = fs::absolute(path);
  for (const auto& [from, to] : {std::pair{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}}) {
    text = replace_all(text, from, to);
  }
  // Immutable needs no lock file, but would overlook a write-ahead log.
  return "file://" + text + (fs::exists(path.string() + "-wal") ? "" : "?immutable=1");
}

}  // namespace

DatabaseRow::DatabaseRow(sqlite3_stmt* statement) : statement_(statement) {
  for (int index = 0; index < sqlite3_column_count(statement); ++index) {
    columns_.emplace_back(sqlite3_column_name(statement, index));
  }
}

std::optional<int> DatabaseRow::find(std::string_view column) const {
  const auto index = static_cast<int>(std::ranges::find(columns_, column) - columns_.begin());
  if (index == std::ssize(columns_) || sqlite3_column_type(statement_, index) == SQLITE_NULL) {
    return std::nullopt;
  }
  return index;
}

std::optional<std::int64_t> DatabaseRow::integer(std::string_view column) const {
  const auto index = find(column);
  return index ? std::optional(sqlite3_column_int64(statement_, *index)) : std::nullopt;
}

std::optional<double> DatabaseRow::real(std::string_view column) const {
  const auto index = find(column);
  return index ? std::optional(sqlite3_column_double(statement_, *index)) : std::nullopt;
}

std::string_view DatabaseRow::text(std::string_view column) const {
  const auto index = find(column);
  const unsigned char* text = index ? sqlite3_column_text(statement_, *index) : nullptr;
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

Database::Database(const fs::path& path)
    : handle_(nullptr, sqlite3_close),
      steps_left_(std::make_unique<std::uint64_t>(steps_per_byte * fs::file_size(path))) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(uri_of(path).c_str(), &handle,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) {
    throw bad_input("cannot open {}: {}", path.string(), sqlite3_errstr(status));
  }
  const auto is_out_of_steps = [](void* state) {
    auto& left = *static_cast<std::uint64_t*>(state);
    left -= std::min<std::uint64_t>(left, steps_per_check);
    return left == 0 ? 1 : 0;
  };
  sqlite3_progress_handler(handle, steps_per_check, is_out_of_steps, steps_left_.get());
  // Despite its name, this is what lets SQLite read the surviving pages of a truncated file.
  sqlite3_exec(handle, "PRAGMA writable_schema = ON", nullptr, nullptr, nullptr);
}

bool Database::has(const std::string& table) {
  bool is_found = false;
  for_each("SELECT name FROM sqlite_master",
           [&](const DatabaseRow& row) { is_found |= row.text("name") == table; });
  return is_found;
}

void Database::for_each(const std::string& query,
                        const std::function<void(const DatabaseRow&)>& on_row) {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK) {
    const DatabaseRow row(prepared);
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
      throw_if_interrupted();
      on_row(row);
    }
  }
  if (status != SQLITE_DONE && !fault_) {
    fault_ = status == SQLITE_INTERRUPT ? "a view in it takes far more work than its size explains"
                                        : sqlite3_errmsg(handle_.get());
  }
}

}  // namespace assay

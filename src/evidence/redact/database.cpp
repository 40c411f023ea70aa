#include "base/database.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "evidence/redact/formats.hpp"

#include <re2/re2.h>
#include <sqlite3.h>

#include <algorithm>

namespace assay::evidence {
namespace {

std::string sql_name(std::string_view name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }

std::string_view text_of(sqlite3_value* value) {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text != nullptr ? text : "", static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void sql_kind_of(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  sqlite3_result_int(context, static_cast<int>(private_kind_of(text_of(arguments[0]))));
}

void sql_redacted(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) try {
  Redactor& redactor = *static_cast<Redactor*>(sqlite3_user_data(context));
  const auto kind = static_cast<Private>(sqlite3_value_int(arguments[0]));
  sqlite3_value* const value = arguments[1];
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    sqlite3_result_int64(context, redactor.number(kind, sqlite3_value_int64(value)));
  } else if (type == SQLITE_BLOB) {
    sqlite3_result_zeroblob(context, 0);
  } else if (type == SQLITE_TEXT) {
    const std::string_view text = text_of(value);
    const bool is_json = text.starts_with("{\"") || text == "{}";
    std::string replaced = is_json ? redacted_json(text, redactor) : redactor.field(kind, text);
    replaced = is_json && kind == Private::environment ? "{}" : replaced;
    sqlite3_result_text64(context, replaced.data(), replaced.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else {
    sqlite3_result_value(context, value);
  }
} catch (const std::exception& error) {
  sqlite3_result_error(context, error.what(), -1);
}

std::string update_of(const std::string& table, const std::vector<std::string>& columns) {
  const bool has_id_for_key = table.starts_with("rocpd_info_process") ||
                              table.starts_with("rocpd_info_thread") ||
                              table.starts_with("rocpd_info_node");
  const auto label = std::ranges::find_if(columns, [](const std::string& name) {
    return name == "name" || name == "tag" || name == "key";
  });
  std::vector<std::string> changes;
  for (const std::string& column : columns) {
    Private kind = has_id_for_key && column == "id" ? Private::process : private_kind_of(column);
    kind = has_id_for_key && column == "hash" ? Private::identifier : kind;
    const bool is_labelled = column == "value" && label != columns.end();
    const std::string kind_sql = is_labelled ? fmt::format("kind_of({})", sql_name(*label))
                                             : std::to_string(static_cast<int>(kind));
    changes.push_back(
        fmt::format("{0} = CASE WHEN {1} OR typeof({0}) IN ('text', 'blob') THEN redacted({2}, "
                    "{0}) ELSE {0} END",
                    sql_name(column), kind != Private::no ? 1 : 0, kind_sql));
  }
  // A table's own ON CONFLICT IGNORE would leave a row as it was.
  return changes.empty()
             ? ""
             : fmt::format("UPDATE OR ABORT {} SET {};", sql_name(table), join(changes, ", "));
}

/// rocpd names its tables after the run's UUID.
std::string renaming_of(const std::string& uuid, Redactor& redactor) {
  const std::string placeholder = redactor.text(uuid);
  const auto replaced = [&](const char* column) {
    return fmt::format("{0} = replace(replace({0}, '{1}', '{2}'), '{3}', '{4}')", column, uuid,
                       placeholder, replace_all(uuid, "-", "_"),
                       replace_all(placeholder, "-", "_"));
  };
  return fmt::format(
      "UPDATE rocpd_metadata_{} SET {}; PRAGMA writable_schema = ON; UPDATE sqlite_master SET {}, "
      "{}, {};",
      replace_all(uuid, "-", "_"), replaced("value"), replaced("name"), replaced("tbl_name"),
      replaced("sql"));
}

/// The statements for the rows, and then those for the schema.
std::pair<std::string, std::string> updates_of(const fs::path& file, Redactor& redactor) {
  Database database(file);
  std::map<std::string, std::vector<std::string>> tables;
  database.for_each(
      "SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
      "WHERE t.type = 'table'",
      [&](const DatabaseRow& row) {
        tables[std::string(row.text("owner"))].emplace_back(row.text("name"));
      });
  if (const auto& fault = database.fault()) {
    throw bad_input("it is damaged: {}", *fault);
  }
  static const RE2 metadata(R"(rocpd_metadata_([[:xdigit:]_]{36}))");
  std::pair<std::string, std::string> updates;
  for (const auto& [table, columns] : tables) {
    if (std::string uuid; RE2::FullMatch(table, metadata, &uuid)) {
      updates.second += renaming_of(replace_all(uuid, "_", "-"), redactor);
    } else if (table.starts_with("sqlite_")) {  // Statistics, and each table's highest id.
      updates.first += fmt::format("DELETE FROM {};", sql_name(table));
    } else {
      updates.first += update_of(table, columns);
    }
  }
  return updates;
}

void execute(const std::string& file, const std::string& script, Redactor& redactor) {
  sqlite3* opened = nullptr;
  int status = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle(opened, sqlite3_close);
  if (status == SQLITE_OK) {
    constexpr int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_create_function(opened, "kind_of", 1, flags, nullptr, sql_kind_of, nullptr, nullptr);
    sqlite3_create_function(opened, "redacted", 2, flags, &redactor, sql_redacted, nullptr,
                            nullptr);
    status = sqlite3_exec(opened,
                          ("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + script).c_str(),
                          nullptr, nullptr, nullptr);
  }
  if (status != SQLITE_OK) {
    throw bad_input("SQLite cannot rewrite it: {}", sqlite3_errmsg(opened));
  }
}

}  // namespace

std::string redacted_database(const fs::path& file, Redactor& redactor) {
  const TemporaryFolder scratch;
  const std::string copy = scratch.path() / "copy";
  for (const char* const suffix : {"", "-wal"}) {
    if (fs::exists(file.string() + suffix)) {
      fs::copy_file(file.string() + suffix, copy + suffix);
      fs::permissions(copy + suffix, fs::perms::owner_all);
    }
  }
  const auto [of_rows, of_schema] = updates_of(copy, redactor);
  execute(copy, "PRAGMA ignore_check_constraints = ON; BEGIN;" + of_rows + of_schema + "COMMIT;",
          redactor);
  execute(copy, "VACUUM;", redactor);  // It drops the old values from the free pages.
  return read_file(copy);
}

}  // namespace assay::evidence

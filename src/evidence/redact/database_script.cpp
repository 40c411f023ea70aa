#include "evidence/redact/database_script.hpp"

#include "base/database.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "evidence/redact/pattern.hpp"

#include <algorithm>

namespace assay::evidence {
namespace {

using ColumnNames = std::vector<std::string>;

std::string sql_name(std::string_view name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }

std::map<std::string, ColumnNames> tables_of(const fs::path& file) {
  Database database(file);
  std::map<std::string, ColumnNames> tables;
  database.for_each(
      "SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
      "WHERE t.type = 'table'",
      [&](const DatabaseRow& row) {
        tables[std::string(row.text("owner"))].emplace_back(row.text("name"));
      });
  if (const auto& fault = database.fault()) {
    throw bad_input("it is damaged: {}", *fault);
  }
  return tables;
}

/// These tables of rocpd take a process's, a thread's or a machine's own id as their key.
bool is_keyed_by_real_id(std::string_view table) {
  return table.starts_with("rocpd_info_process") || table.starts_with("rocpd_info_thread") ||
         table.starts_with("rocpd_info_node");
}

Private kind_of_column(std::string_view table, std::string_view column) {
  if (is_keyed_by_real_id(table) && column == "id") {
    return Private::process;
  }
  if (is_keyed_by_real_id(table) && column == "hash") {
    return Private::identifier;
  }
  return private_kind_of(column);
}

/// In a table of pairs, such a column says what the row's `value` holds.
bool is_label_column(std::string_view column) {
  return column == "name" || column == "tag" || column == "key";
}

std::string assignment_to(const std::string& column, const std::string& table,
                          const ColumnNames& columns) {
  const Private kind = kind_of_column(table, column);
  std::string kind_sql = std::to_string(static_cast<int>(kind));
  const auto label = std::ranges::find_if(columns, is_label_column);
  if (column == "value" && label != columns.end()) {
    kind_sql = fmt::format("kind_of({})", sql_name(*label));
  }
  if (kind != Private::no) {
    return fmt::format("{0} = redacted({1}, {0})", sql_name(column), kind_sql);
  }
  return fmt::format(
      "{0} = CASE WHEN typeof({0}) IN ('text', 'blob') THEN redacted({1}, {0}) ELSE {0} END",
      sql_name(column), kind_sql);
}

std::string update_of(const std::string& table, const ColumnNames& columns) {
  std::vector<std::string> assignments;
  for (const std::string& column : columns) {
    assignments.push_back(assignment_to(column, table, columns));
  }
  // Without OR ABORT, a table's own ON CONFLICT IGNORE would leave a row as it was.
  return fmt::format("UPDATE OR ABORT {} SET {};", sql_name(table), join(assignments, ", "));
}

/// rocpd names its tables after the run's UUID, with underscores for the hyphens.
std::string renaming_of(std::string_view suffix, Redactor& redactor) {
  const std::string uuid = replace_all(suffix, "_", "-");
  const std::string new_uuid = redactor.text(uuid);
  const std::string new_suffix = replace_all(new_uuid, "-", "_");
  const auto renaming_in = [&](const char* column) {
    return fmt::format("{0} = replace(replace({0}, '{1}', '{2}'), '{3}', '{4}')", column, uuid,
                       new_uuid, suffix, new_suffix);
  };
  return fmt::format("UPDATE rocpd_metadata_{} SET {};", suffix, renaming_in("value")) +
         fmt::format("PRAGMA writable_schema = ON; UPDATE sqlite_master SET {}, {}, {};",
                     renaming_in("name"), renaming_in("tbl_name"), renaming_in("sql"));
}

}  // namespace

std::string redaction_script(const fs::path& file, Redactor& redactor) {
  static const Pattern rocpd_metadata("^rocpd_metadata_([[:xdigit:]_]{36})$");
  std::string for_rows;
  std::string for_schema;  // It runs last, since it changes the tables' names.
  for (const auto& [table, columns] : tables_of(file)) {
    if (const auto suffix = rocpd_metadata.first_group_in(table)) {
      for_schema += renaming_of(*suffix, redactor);
    } else if (table.starts_with("sqlite_")) {  // Statistics, and each table's highest id.
      for_rows += fmt::format("DELETE FROM {};", sql_name(table));
    } else {
      for_rows += update_of(table, columns);
    }
  }
  return "PRAGMA ignore_check_constraints = ON; BEGIN;" + for_rows + for_schema + "COMMIT;";
}

}  // namespace assay::evidence

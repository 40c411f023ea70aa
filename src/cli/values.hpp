// Options whose values are checked, with a message that names what would do.
#pragma once

#include "base/enum_names.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <CLI/CLI.hpp>

#include <charconv>

namespace assay::cli {

constexpr double max_seconds = 1e6;

/// An option whose value is a number from `least` to `most`.
template <class Number, class Destination>
CLI::Option* add_number(CLI::App& command, const std::string& name, Destination& destination,
                        Number least, Number most, const std::string& help) {
  const auto parse = [=, &destination](const std::string& text) {
    Number value{};
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value);
    if (error != std::errc() || end != last || !(value >= least && value <= most)) {
      throw bad_input("{} takes a {}number from {} to {}, not '{}'", name,
                      std::is_integral_v<Number> ? "whole " : "", least, most, text);
    }
    destination = value;
  };
  return command.add_option_function<std::string>(name, parse, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "SECONDS");
}

/// An option that may be given several times, with one value each.
inline void add_repeated(CLI::App& command, const char* name, std::vector<std::string>& values,
                         const char* type, const char* help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false)->take_all();
}

inline void add_hypothesis(CLI::App& command, std::optional<std::string>& hypothesis) {
  command.add_option(
      "--hypothesis", hypothesis,
      "The shape, the suspected bottleneck and the one change; recorded before the run");
}

template <NamedEnum E>
std::vector<std::string> names_of() {
  const auto names = enum_names(E{});
  return {names.begin(), names.end()};
}

inline CLI::Option* add_choice(CLI::App& command, const std::string& name,
                               const std::vector<std::string>& choices,
                               const std::function<void(const std::string&)>& choose,
                               const std::string& help) {
  const auto parse = [=](const std::string& text) {
    if (std::ranges::count(choices, lower_case(text)) == 0) {
      throw bad_input("{} takes one of {}, not '{}'", name, join(choices, ", "), text);
    }
    choose(lower_case(text));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name(join(choices, "|"));
}

template <NamedEnum E>
void add_enum(CLI::App& command, const std::string& name, E& destination, const std::string& help) {
  add_choice(
      command, name, names_of<E>(),
      [&](const std::string& text) { destination = enum_named<E>(text).value_or(destination); },
      help);
}

}  // namespace assay::cli

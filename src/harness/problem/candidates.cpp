#include "harness/problem/candidates.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace assay {
namespace {

// The first configuration is looked for among so many. A declaration must stay quick.
constexpr Point most_tried_for_a_default = 10'000;

/// The settings' names lie in the configuration.
std::vector<detail::Setting> settings_of(const Configuration& config) {
  std::vector<detail::Setting> settings;
  for (const auto& [name, value] : json_tree::fields_of(config)) {
    settings.push_back({name.c_str(), static_cast<int>(json_tree::signed_of(value))});
  }
  return settings;
}

detail::Callback with_settings(const detail::Callback& stage, const Configuration& config,
                               Declaration& declaration) {
  if (!stage) {
    return stage;
  }
  const auto kept = std::make_shared<const Configuration>(config);
  return detail::make_callback(declaration,
                               [stage, kept, settings = settings_of(*kept)](detail::Call call) {
                                 call.settings = settings.data();
                                 call.setting_count = settings.size();
                                 stage(call);
                               });
}

/// A kernel file's variant gets its values through each call. Python's host has bound its own.
void bind_compiled_code(DeclaredSpace& space, const VariantCode& code, Declaration& declaration) {
  if (space.configured) {
    return;
  }
  space.allows = [constraint = code.constraint](const Configuration& config) {
    bool allows = true;
    if (constraint) {
      const std::vector<detail::Setting> settings = settings_of(config);
      constraint(
          {.values = &allows, .settings = settings.data(), .setting_count = settings.size()});
    }
    return allows;
  };
  space.configured = [code, &declaration](const Configuration& config) {
    VariantCode configured = code;
    for (detail::Callback* const stage :
         {&configured.launch, &configured.prepare, &configured.finish}) {
      *stage = with_settings(*stage, config, declaration);
    }
    return configured;
  };
}

/// Its macros have the values that the module was compiled with.
std::optional<Configuration> first_allowed(const DeclaredVariant& variant) {
  const DeclaredSpace& declared = variant.space.value();
  std::vector<Parameter> parameters = Space(declared.parameters).parameters();
  for (Parameter& parameter : parameters) {
    if (parameter.is_macro) {
      parameter.values = {json_of(declared.compiled_macros.at(parameter.name))};
    }
  }
  const Space space(std::move(parameters));
  const Point count = declared.listed ? declared.listed->size() : space.size();
  for (Point number = 0; number < std::min(count, most_tried_for_a_default); ++number) {
    Configuration config =
        space.configuration(declared.listed ? (*declared.listed)[number] : number);
    if (is_allowed(variant, config)) {
      return config;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_allowed(const DeclaredVariant& variant, const Configuration& config) try {
  return variant.space.value().allows(config);
} catch (const std::exception& error) {
  throw bad_input("the constraint of '{}' failed at {}: {}", variant.spec.name,
                  configuration_text(config), error.what());
}

void configure_by_default(Declaration& declaration) {
  for (DeclaredVariant& variant : declaration.variants()) {
    if (!variant.space) {
      continue;
    }
    bind_compiled_code(*variant.space, variant.spec, declaration);
    const std::optional<Configuration> config = first_allowed(variant);
    if (!config) {
      variant.lacks_default = variant.spec.skip_reason == nullptr;
      variant.spec.skip_reason = variant.lacks_default
                                     ? "its constraint allows none of its first configurations; "
                                       "list an allowed value first"
                                     : variant.spec.skip_reason;
      continue;
    }
    const bool is_baseline = variant.spec.is_baseline;
    const std::string note = variant.spec.note;
    variant.spec = variant.space->configured(*config);
    variant.spec.is_baseline = is_baseline;
    variant.spec.note = declaration.keep_text(
        (note + (note.empty() ? "" : "; ") + configuration_text(*config)).c_str());
  }
}

void add_candidate(Declaration& declaration, const Candidate& candidate,
                   const std::string& revision) {
  const std::string name =
      revision.empty() ? candidate.variant : candidate.variant + "@" + revision;
  const auto found =
      std::ranges::find_if(declaration.variants(), [&](const DeclaredVariant& variant) {
        return variant.spec.name == name && variant.spec.on_gpu == declaration.is_for_gpu() &&
               variant.space;
      });
  if (found == declaration.variants().end()) {
    throw bad_input(
        "'{}' is not declared with a space at {}; declare it whatever its macros' values",
        candidate.variant, configuration_text(candidate.config));
  }
  DeclaredSpace& space = found->space.value();
  for (const auto& [macro, value] : space.compiled_macros) {
    if (candidate.config.at(macro) != value) {
      throw bad_input(
          "{0} stays {1} when it is compiled with -D{0}={2}; put its #define under #ifndef {0}",
          macro, value, to_text(candidate.config.at(macro)));
    }
  }
  bind_compiled_code(space, found->spec, declaration);
  DeclaredVariant configured{space.configured(candidate.config), found->body, true};
  configured.spec.name = declaration.keep_text(candidate.name().c_str());
  configured.spec.is_baseline = false;
  declaration.variants().push_back(std::move(configured));
}

}  // namespace assay

#include "knobs/child.h"

#include <optional>
#include <string_view>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/variables.h"
#include "core/keys.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/secrets.h"
#include "core/validation.h"
#include "core/winners.h"
#include "files/flagfile_loader.h"
#include "value/format.h"
#include "value/merge.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

enum class Carrier : uint8_t { kFlag, kVariable };

// The child has the same definitions, but may not call SetDefault.
bool IsDefault(const Layer& layer) {
  return layer.origin.kind.rank == kFromDefault.rank;
}

bool ReadsBack(const Layer& layer, const std::string& text, Carrier carrier) {
  const Entry& entry = layer.entry;
  if (text.find('\0') != std::string::npos ||
      (carrier == Carrier::kFlag && !HasFlag(entry)) ||
      (carrier == Carrier::kVariable &&
       CountsAsUnset(entry.domain(), VariableOf(entry), text))) {
    return false;
  }
  const std::optional<Value> parsed =
      carrier == Carrier::kFlag && entry.adoption != nullptr
          ? entry.adoption->ParseAsFlag(text)
          : std::nullopt;
  const absl::StatusOr<Value> value = ValidateOutside(
      entry.domain(), parsed ? Input::Of(*parsed) : Input::Text(text),
      layer.origin, UserCheck::kSkip);
  return value.ok() && SameValue(*value, layer.value);
}

absl::StatusOr<std::string> TextForChild(const Layer& layer, Carrier carrier) {
  if (!layer.error.ok()) return layer.error;
  const Domain& domain = layer.entry.domain();
  std::string text = ToText(domain, layer.value);
  // The child may have another default to merge a map with.
  if (domain.spec->merge && !IsList(*domain.type)) {
    const char* rest = layer.value.bits > 0 ? "," : "";
    text = StartsWith(text, "{")
               ? Cat("{", Quote(kReplaceKey), ":true", rest, text.substr(1))
               : Cat(kReplaceKey, "=true", rest, text);
  }
  // Abseil's own parser of lists knows no brackets.
  if (carrier == Carrier::kFlag && layer.entry.adoption &&
      layer.value.has_items())
    text = Join(Decode<std::vector<std::string>>(layer.value), ",");
  // Abseil refuses a switch with empty text.
  if (carrier == Carrier::kFlag && IsSwitch(layer.entry) && text.empty())
    text = "null";
  if (ReadsBack(layer, text, carrier)) return text;
  return InvalidArgument(Cat(
      layer.entry.name, ": ",
      carrier == Carrier::kFlag ? "a flag" : "a variable", " cannot carry ",
      DisplayBriefly(domain, layer.value), " from ", layer.origin.ToString()));
}

// Returns the text for a variable that these options read, or nothing to unset
// it. A default needs no variable, so it is given one only if that does no
// harm.
absl::StatusOr<std::optional<std::string>> VariableForChild(
    const std::string& variable, const std::vector<LayerPtr>& readers) {
  const Layer& first = *readers.front();
  absl::StatusOr<std::string> text = TextForChild(first, Carrier::kVariable);
  for (size_t i = 1; i < readers.size() && text.ok(); ++i) {
    if (readers[i]->error.ok() &&
        ReadsBack(*readers[i], *text, Carrier::kVariable))
      continue;
    text =
        InvalidArgument(Cat(first.entry.name, " and ", readers[i]->entry.name,
                            " have different values, but share the variable ",
                            Printable(variable)));
  }
  const bool can_unset = absl::c_all_of(readers, [](const LayerPtr& layer) {
    return IsDefault(*layer) && layer->error.ok();
  });
  if (can_unset && (!text.ok() || !first.entry.spec().deprecated.empty() ||
                    first.entry.secret()))
    return std::optional<std::string>();
  if (!text.ok()) return text.status();
  return std::optional<std::string>(*std::move(text));
}

// Takes out every variable that gives, or could give, the option a value.
void RemoveVariablesOf(const Entry& entry,
                       VariableMap<std::string>& environment) {
  for (const std::string& variable : VariablesOf(entry)) {
    environment.erase(variable);
    if (entry.secret()) environment.erase(FileVariable(variable));
  }
  if (!entry.secret()) return;
  for (const LayerPtr& layer : LayersOf(entry)) {
    if (layer->origin.kind.source == Source::kEnvironment)
      environment.erase(layer->origin.name);
  }
}

// Takes out what --fromenv would read.
void RemoveFromenvVariables(const Entry& entry,
                            VariableMap<std::string>& environment) {
  environment.erase(Cat("FLAGS_", entry.name));
  for (const std::string& alias : entry.spec().aliases)
    environment.erase("FLAGS_" + alias);
}

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::StatusOr<std::vector<std::string>> ChildFlags() {
  std::vector<std::string> flags;
  internal::Errors errors;
  for (const internal::LayerPtr& layer :
       internal::PeekWinners(internal::EntriesByName())) {
    if (layer->entry.secret() || internal::IsDefault(*layer)) continue;
    const absl::StatusOr<std::string> text =
        internal::TextForChild(*layer, internal::Carrier::kFlag);
    errors.Add(text.status());
    if (text.ok())
      flags.push_back(internal::Cat("--", layer->entry.name, "=", *text));
  }
  if (!errors.empty()) return errors.ToStatus();
  return flags;
}

absl::StatusOr<std::vector<std::string>> ChildEnvironment(
    ChildOptions options) {
  internal::VariableMap<std::string> environment;
  internal::os::ForEachVariable(
      [&](std::string_view name, std::string_view text) {
        if (options.secrets || internal::CheckNoSecretInside(text).ok())
          environment.emplace(name, text);
      });
  internal::Errors errors;
  internal::VariableMap<std::vector<internal::LayerPtr>> readers;
  for (const internal::LayerPtr& layer :
       internal::PeekWinners(internal::EntriesByName())) {
    internal::RemoveVariablesOf(layer->entry, environment);
    if (layer->entry.secret() && !options.secrets) {
      internal::RemoveFromenvVariables(layer->entry, environment);
      continue;
    }
    const std::string variable = VariableOf(layer->entry);
    if (!variable.empty()) {
      readers[variable].push_back(layer);
    } else if (!internal::IsDefault(*layer) &&
               (!options.with_flags || layer->entry.secret())) {
      errors.Add(internal::InvalidArgument(internal::Cat(
          layer->entry.name, " has no variable to carry its value from ",
          layer->origin.ToString(),
          "; give it one, or pass ChildFlags too and set .with_flags")));
    }
  }
  for (const auto& [variable, layers] : readers) {
    const auto text = internal::VariableForChild(variable, layers);
    errors.Add(text.status());
    if (text.ok() && text->has_value()) environment[variable] = **text;
  }
  if (!errors.empty()) return errors.ToStatus();
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto& [name, text] : environment)
    assignments.push_back(internal::Cat(name, "=", text));
  return assignments;
}

KNOBS_INTERNAL_END_PUBLIC

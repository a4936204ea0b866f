#include "core/environment.h"

#include <functional>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "base/read_file.h"
#include "base/warnings.h"
#include "core/derivation.h"
#include "core/evaluation.h"
#include "core/keys.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/validation.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A shell takes quote marks off, but docker's --env-file does not.
void WarnIfQuoted(const Entry& entry, std::string_view text,
                  const Origin& origin) {
  if (text.size() < 2 || text.front() != text.back() ||
      (text.front() != '"' && text.front() != '\''))
    return;
  WarnOnce(Cat(entry.name, ": ", entry.secret() ? kSecretText : Excerpt(text),
               " from ", origin.ToString(),
               " keeps its quote marks, as a part of the value"),
           Cat(entry.id, " is quoted in ", origin.name));
}

LayerPtr ErrorLayer(Entry& entry, const State& state, Origin origin,
                    absl::Status error) {
  return entry.MakeLayer(std::move(origin), Value(state.default_layer->value),
                         std::move(error));
}

LayerPtr LayerOfText(Entry& entry, const State& state, const Origin& origin,
                     std::string_view text) {
  absl::StatusOr<Value> value = ValidateOutside(
      entry.domain(), Input::Text(text), origin, UserCheck::kSkip);
  if (!value.ok()) return ErrorLayer(entry, state, origin, value.status());
  WarnIfQuoted(entry, Trim(text), origin);
  LayerPtr layer = entry.MakeLayer(Origin(origin), *std::move(value));

  // An unchanged value is not checked again. A check that reads other options
  // might refuse it by now, and a reload should not fail for that.
  const LayerPtr old = state.layers.Find(origin);
  if (old != nullptr && old->error.ok() && SameValue(old->value, layer->value))
    return layer;
  return CheckedLayer(layer, nullptr, *state.default_layer);
}

bool IsAnOptionsVariable(const std::string& variable) {
  EvaluateOtherNames();
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : EntriesLocked()) {
    if (!entry->retired() && ListsVariable(VariablesOf(*entry), variable))
      return true;
  }
  return false;
}

// Returns the index of the first of a secret's variables that has a file. A
// variable that ends in _FILE does not count if it is another option's.
std::optional<size_t> FindSecretFile(const VariableList& names,
                                     Variables& variables) {
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string variable = FileVariable(names[i]);
    if (!variables.Get(variable).value_or("").empty() &&
        !IsAnOptionsVariable(variable))
      return i;
  }
  return std::nullopt;
}

absl::StatusOr<std::string> SecretIn(const absl::StatusOr<std::string>& bytes) {
  if (!bytes.ok()) return bytes.status();
  absl::StatusOr<std::string> text = AsOneValue(*bytes);
  if (text.ok() && text->empty()) return InvalidArgument("it is empty");
  return text;
}

}  // namespace

bool HasVariable(const Entry& entry, Variables& variables) {
  for (const std::string& name : VariablesOf(entry)) {
    if (variables.Get(name) ||
        (entry.spec().secret && variables.Get(FileVariable(name))))
      return true;
  }
  return false;
}

LayerPtr ReadVariable(Entry& entry, const State& state, Variables& variables) {
  const VariableList names = VariablesOf(entry);
  const auto warn_of = [&](size_t variable) {
    WarnIfVariableOfAlias(entry, variable);
    WarnIfDeprecated(entry);
  };
  const std::optional<size_t> with_file =
      entry.spec().secret ? FindSecretFile(names, variables) : std::nullopt;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<std::string> text = variables.Get(names[i]);
    // An image or a template often leaves a secret's variable empty.
    if (!text.has_value() || CountsAsUnset(entry.domain(), names[i], *text) ||
        (with_file.has_value() && text->empty()))
      continue;
    warn_of(i);
    if (i == 0 && names.size() > 1 + entry.spec().aliases.size()) {
      const std::string other = variables.Get(names.back()).value_or(*text);
      if (other != *text &&
          !CountsAsUnset(entry.domain(), names.back(), other)) {
        return ErrorLayer(
            entry, state, {kFromVariable, names[i]},
            InvalidArgument(Cat(
                entry.name, ": the variables ", Printable(names[i]), " and ",
                Printable(names.back()), " differ; unset one of them")));
      }
    }
    return LayerOfText(entry, state, {kFromVariable, names[i]}, *text);
  }
  if (!with_file.has_value()) return nullptr;
  warn_of(*with_file);
  const std::string variable = FileVariable(names[*with_file]);
  const std::string path =
      os::AbsolutePath(variables.Get(variable).value_or(""));
  LayerPtr old = state.layers.Find({kFromVariable});
  const OriginDetails* details = old ? old->origin.details.get() : nullptr;
  const bool is_spent_pipe =
      details != nullptr && details->file == path && !details->content_hash;
  if (is_spent_pipe) return old;
  // A plain Get may come here, and so may a commit that is under way.
  const SecretFile file = [&] {
    const NoCancellation no_cancellation;
    return SecretFile(path, ReadFile(path, kMaxFileBytes), IsStream(path));
  }();
  return LayerOfSecretFile(entry, state, variable, file);
}

SecretFile::SecretFile(std::string file,
                       const absl::StatusOr<std::string>& bytes, bool stream)
    : path(std::move(file)), text(SecretIn(bytes)), is_stream(stream) {}

size_t SecretFile::Hash() const {
  return std::hash<std::string>()(
      text.ok() ? *text : Cat("\n", text.status().message()));
}

LayerPtr LayerOfSecretFile(Entry& entry, const State& state,
                           const std::string& variable,
                           const SecretFile& file) {
  auto details = std::make_shared<OriginDetails>(OriginDetails{file.path});
  const LayerPtr old = state.layers.Find({kFromVariable});
  const bool was_read = old && old->error.ok() && old->origin.details &&
                        old->origin.details->file == file.path;
  details->hides_file = !file.text.ok() && !was_read;
  if (!file.is_stream) details->content_hash = file.Hash();
  const Origin origin = {kFromVariable, variable, {}, std::move(details)};
  if (file.text.ok()) return LayerOfText(entry, state, origin, *file.text);
  return ErrorLayer(
      entry, state, origin,
      About(Cat(entry.name, ": ", origin.ToString()), file.text.status()));
}

KNOBS_INTERNAL_END

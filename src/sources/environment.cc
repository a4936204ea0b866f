#include "sources/environment.h"

#include <optional>
#include <string>
#include <utility>

#include "registry/computed.h"
#include "registry/naming.h"
#include "registry/validation.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN
namespace {

// An option that has no variable set may still need its first reading. That
// checks its default, which must wait until this commit's values are in force.
void ReadAgain(Entry& entry, State& state, Reload reload,
               Variables& variables) {
  const LayerPtr layer = ReadVariable(entry, state, variables);
  if (reload == Reload::kAsAtStartUp || !state.env_read ||
      !entry.SeenByDefaults(state)->error.ok()) {
    state.first_reading = layer ? layer : state.layers.Find({kFromDefault});
  }
  if (layer == nullptr) return state.layers.Withdraw({kFromVariable});
  state.layers.Put(layer);
  state.env_read = true;
}

}  // namespace

LayerPtr ErrorLayer(Entry& entry, Origin origin, absl::Status error) {
  return entry.MakeLayer(std::move(origin),
                         Value(entry.definition().default_layer->value),
                         std::move(error));
}

LayerPtr ReadVariable(Entry& entry, const State& state, Variables& variables,
                      UserCheck check) {
  const Definition& definition = entry.definition();
  for (size_t i = 0; i < definition.variables.size(); ++i) {
    const std::optional<std::string> text =
        variables.Get(definition.variables[i]);
    if (!text.has_value() || CountsAsUnset(definition.domain, *text)) continue;
    if (i > 0) WarnIfAlias(entry, definition.aliases[i - 1]);
    WarnIfDeprecated(entry);

    const Origin origin = {kFromVariable, definition.variables[i]};
    absl::StatusOr<Value> value = ValidateOption(
        definition.domain, Input::Text(*text), origin, UserCheck::kSkip);
    if (!value.ok()) return ErrorLayer(entry, origin, value.status());
    LayerPtr layer = entry.MakeLayer(Origin(origin), *std::move(value));
    if (check == UserCheck::kSkip) return layer;

    // An unchanged value is not checked again. A check that reads other options
    // might refuse it by now, and a reload should not fail for that.
    const LayerPtr old = state.layers.Find(origin);
    if (old != nullptr && old->error.ok() &&
        SameValue(old->value, layer->value)) {
      return layer;
    }
    absl::Status status = RunCheck(*layer);
    return status.ok() ? layer : ErrorLayer(entry, origin, std::move(status));
  }
  return nullptr;
}

absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               Reload reload) {
  Proposal proposal;
  for (Entry* entry : entries) {
    proposal.Add(*entry, [&, entry](State& state) {
      ReadAgain(*entry, state, reload, proposal.variables());
    });
  }
  absl::Status status =
      proposal.Commit(reload == Reload::kWhileRunning ? CommitChecks::kRules
                                                      : CommitChecks::kOptions);
  if (status.ok()) ReviewComputedDefinitions();
  return status;
}

KNOBS_INTERNAL_END

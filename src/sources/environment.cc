#include "sources/environment.h"

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "base/platform.h"
#include "base/suggestions.h"
#include "registry/evaluation.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The options whose variables this thread is now reading for the first time,
// innermost first.
struct OpenReading {
  const Entry* entry;
  const OpenReading* outer;
};
thread_local const OpenReading* first_readings = nullptr;

bool IsInFirstReading(const Entry& entry) {
  const OpenReading* read = first_readings;
  while (read != nullptr && read->entry != &entry) read = read->outer;
  return read != nullptr;
}

LayerPtr ErrorLayer(Entry& entry, Origin origin, absl::Status error) {
  return entry.MakeLayer(std::move(origin),
                         Value(entry.definition().default_layer->value),
                         std::move(error));
}

// Returns a layer for the first of the option's variables that is set, or null.
LayerPtr ReadVariable(Entry& entry, const State& state) {
  const Definition& definition = entry.definition();
  for (size_t i = 0; i < definition.variables.size(); ++i) {
    const std::optional<std::string> text =
        GetVariable(definition.variables[i]);
    if (!text.has_value() || CountsAsUnset(definition.domain, *text)) continue;
    if (i > 0) WarnIfAlias(entry, definition.aliases[i - 1]);
    WarnIfDeprecated(entry);

    const Origin origin = {kFromVariable, definition.variables[i]};
    absl::StatusOr<Value> value = ValidateOption(
        definition.domain, Input::Text(*text), origin, UserCheck::kSkip);
    if (!value.ok()) return ErrorLayer(entry, origin, value.status());
    LayerPtr layer = entry.MakeLayer(Origin(origin), *std::move(value));

    // An unchanged value is not checked again. A check that reads other options
    // might refuse it by now, and a reload should not fail for that.
    const LayerPtr old = state.Find(origin);
    if (old != nullptr && old->error.ok() &&
        SameValue(old->value, layer->value)) {
      return layer;
    }
    absl::Status status = RunCheck(*layer);
    return status.ok() ? layer : ErrorLayer(entry, origin, std::move(status));
  }
  return nullptr;
}

void ReadForTheFirstTime(Entry& entry, State& state) {
  if (std::exchange(state.env_read, true)) return;
  if (LayerPtr layer = ReadVariable(entry, state)) {
    state.Put(std::move(layer));
  } else if (!entry.made_at_run_time()) {  // Define has checked its default.
    // A check may read other options, so a default that fails it is not an
    // invalid definition. Like a bad variable, it is an error while it wins.
    const Layer& fallback = *entry.definition().default_layer;
    const absl::Status error = RunCheck(fallback);
    if (!error.ok()) state.Put(ErrorLayer(entry, fallback.origin, error));
  }
  // The end of a ScopedEnv may take back the value that was latched.
  if (state.latched &&
      !SameValue(state.latched->value, entry.Winner(state)->value)) {
    state.latched = nullptr;
  }
}

// An option that has no variable set may still need its first reading. That
// checks its default, which must wait until this commit's values are in force.
void ReadAgain(Entry& entry, State& state) {
  LayerPtr layer = ReadVariable(entry, state);
  if (layer == nullptr) return state.Withdraw({kFromVariable});
  state.Put(std::move(layer));
  state.env_read = true;
}

void WarnOfMisspeltVariables(const std::vector<Entry*>& entries) {
  std::map<size_t, std::vector<std::string_view>> by_length;
  for (const Entry* entry : entries) {
    for (const std::string& variable : entry->definition().variables) {
      by_length[variable.size()].push_back(variable);
    }
  }
  for (const std::string& given : VariableNames()) {
    std::string_view meant;
    for (const size_t length :
         {given.size() - 1, given.size() + 1, given.size()}) {
      for (const std::string_view known : by_length[length]) {
        if (meant != given && LooksLikeTypo(given, known)) meant = known;
      }
    }
    if (meant.empty() || meant == given) continue;
    {
      const MutexLock lock(registry_mutex);
      if (!GetRegistry().misspelt_variables.insert(given).second) continue;
    }
    Warn(Cat("no option reads the variable ", QuoteName(given),
             "; did you mean ", Printable(meant), "?"));
  }
}

}  // namespace

// Several threads may do this at once, and the first to commit wins. None waits
// for another, so two checks that read each other's options cannot deadlock.
void ReadEnvironmentOnce(Entry& entry) {
  if (entry.published.ready() || IsInFirstReading(entry)) return;
  EvaluateOnce(entry);
  const OpenReading read = {&entry, first_readings};
  first_readings = &read;
  const absl::Cleanup done = [&read] { first_readings = read.outer; };
  Proposal proposal;
  proposal.Add(entry, [&](State& state) { ReadForTheFirstTime(entry, state); });
  proposal.CommitForReader();
}

std::vector<LayerPtr> GlobalWinners(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> winners;
  winners.reserve(entries.size());
  // A saver on another thread may undo a first reading, so this may repeat.
  while (winners.size() < entries.size()) {
    winners.clear();
    for (Entry* entry : entries) ReadEnvironmentOnce(*entry);
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : entries) {
      if (!entry->state().env_read && !IsInFirstReading(*entry)) break;
      winners.push_back(entry->Winner(entry->state()));
    }
  }
  return winners;
}

absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitChecks checks) {
  Proposal proposal;
  for (Entry* entry : entries) {
    proposal.Add(*entry, [entry](State& now) { ReadAgain(*entry, now); });
  }
  return proposal.Commit(checks);
}

absl::Status CommitAtStartUp(Proposal& proposal) {
  const std::vector<Entry*> entries = AllEntries();
  WarnOfMisspeltVariables(entries);
  for (Entry* entry : entries) ReadEnvironmentOnce(*entry);
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : entries) {
      const auto is_good = [](auto& layer) { return layer->error.ok(); };
      if (absl::c_all_of(entry->state().layers, is_good)) continue;
      proposal.Add(*entry, [entry, &proposal](const State& state) {
        const LayerPtr variable = state.Find({kFromVariable});
        proposal.Fail((variable ? variable : entry->Winner(state))->error);
      });
    }
  }
  return proposal.Commit();
}

KNOBS_INTERNAL_END

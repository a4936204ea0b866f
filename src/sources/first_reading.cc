#include "sources/first_reading.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "registry/computed.h"
#include "registry/evaluation.h"
#include "registry/proposal.h"
#include "registry/user_code.h"
#include "registry/validation.h"
#include "sources/environment.h"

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

// Evaluates the definition again if an option that it read has another value.
void CompareInputs(Entry& entry) {
  const Definition& definition = entry.definition();
  if (definition.inputs.empty() || entry.CopyState().env_read) return;
  for (const LayerPtr& input : definition.inputs) {
    if (!SameValueAndError(*input, *ReadForDefault(input->entry))) {
      return EvaluateAgain(entry, definition);
    }
  }
}

// A check may read other options, so a default that fails it is not an invalid
// definition. Like a bad variable, it is an error while it wins.
LayerPtr CheckDefault(Entry& entry) {
  const Layer& fallback = *entry.definition().default_layer;
  // Config::Define has checked its default.
  if (entry.made_at_run_time() || !fallback.error.ok()) return nullptr;
  absl::Status error = RunCheck(fallback);
  if (error.ok()) return nullptr;
  return ErrorLayer(entry, fallback.origin, std::move(error));
}

void ReadForTheFirstTime(Entry& entry, State& state, Variables& variables) {
  if (std::exchange(state.env_read, true)) return;
  state.first_reading = ReadVariable(entry, state, variables);
  if (state.first_reading == nullptr) state.first_reading = CheckDefault(entry);
  if (state.first_reading != nullptr) state.layers.Put(state.first_reading);
  if (state.held && SameValue(state.held->value, entry.Highest(state)->value))
    state.held = nullptr;
  // The end of a ScopedEnv may take back the value that was latched.
  if (state.latched &&
      !SameValue(state.latched->value, entry.Winner(state)->value)) {
    state.latched = nullptr;
  }
}

}  // namespace

// Several threads may do this at once, and the first to commit wins. None waits
// for another, so two checks that read each other's options cannot deadlock.
void ReadEnvironmentOnce(Entry& entry, Variables& variables) {
  if (entry.published.ready() || IsInFirstReading(entry)) return;
  EvaluateOnce(entry);
  const OpenReading read = {&entry, first_readings};
  first_readings = &read;
  const absl::Cleanup done = [&read] { first_readings = read.outer; };
  CompareInputs(entry);
  Proposal proposal;
  proposal.Add(entry, [&](State& state) {
    ReadForTheFirstTime(entry, state, variables);
    if (entry.adoption != nullptr) entry.adoption->Follow(state);
  });
  proposal.CommitForReader();
}

void ReadEnvironmentOnce(Entry& entry) {
  Variables variables;
  ReadEnvironmentOnce(entry, variables);
}

std::vector<LayerPtr> GlobalWinners(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> winners;
  winners.reserve(entries.size());
  // A saver on another thread may undo a first reading, so this may repeat.
  while (winners.size() < entries.size()) {
    winners.clear();
    Variables variables;
    for (Entry* entry : entries) ReadEnvironmentOnce(*entry, variables);
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : entries) {
      if (!entry->state().env_read && !IsInFirstReading(*entry)) break;
      winners.push_back(entry->Winner(entry->state()));
    }
  }
  return winners;
}

LayerPtr ReadAndLatch(Entry& entry) {
  LayerPtr winner = GlobalWinners({&entry}).front();
  if (entry.definition().mutability != Mutability::kStartup) return winner;
  Proposal latch;
  latch.Add(entry, [&](State& state) {
    // A writer may have changed the option since `winner` was found.
    if (state.env_read) winner = entry.Winner(state);
    if (state.latched == nullptr && winner->error.ok()) state.latched = winner;
  });
  latch.CommitForReader();
  return winner;
}

LayerPtr ReadForDefault(Entry& entry) {
  // The option's own check is evaluating this default, so its variable is not
  // in its state yet.
  if (IsInFirstReading(entry)) {
    Variables variables;
    LayerPtr layer = ReadVariable(entry, {}, variables, UserCheck::kSkip);
    if (layer != nullptr) {
      if (UserCodeScope::IsForDefault())
        UserCodeScope::Innermost()->early_inputs.push_back(layer);
      return layer;
    }
  }
  ReadAndLatch(entry);
  return entry.SeenByDefaults(entry.CopyState());
}

void UpdateDefinition(Entry& entry) {
  EvaluateOnce(entry);
  if (!entry.definition().inputs.empty()) ReadEnvironmentOnce(entry);
}

LayerPtr CurrentDefault(Entry& entry) {
  UpdateDefinition(entry);
  const LayerPtr given = entry.CopyState().layers.Find({kFromNewDefault});
  return given != nullptr ? given : entry.definition().default_layer;
}

KNOBS_INTERNAL_END

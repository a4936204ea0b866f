#include "core/start_up.h"

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/containers.h"
#include "base/typos.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/source_table.h"
#include "core/winners.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the options that have read their variables, and have other ones under
// one policy than under the other.
std::vector<Entry*> ReadersAffected(const EnvPolicy* a, const EnvPolicy* b) {
  std::vector<Entry*> affected;
  const MutexLock lock(registry_mutex);
  for (Entry* entry : EntriesLocked()) {
    if (entry->initialized() && !entry->retired() &&
        VariablesOf(*entry, a) != VariablesOf(*entry, b))
      affected.push_back(entry);
  }
  return affected;
}

}  // namespace

std::atomic<const ParseHooks*> parse_hooks{nullptr};

absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitMode mode) {
  const auto propose = [&](Proposal& proposal) {
    Variables& variables = proposal.variables();
    for (Entry* entry : entries) {
      if (!HasVariable(*entry, variables) && !FindLayer(*entry, kFromVariable))
        continue;
      proposal.Edit(*entry, [&variables](Draft& draft) {
        draft.ReadVariable(variables);
        return absl::OkStatus();
      });
    }
  };
  return Commit(propose, mode);
}

void ForgetEnvironment(absl::Span<Entry* const> entries) {
  const auto forget = [](Draft& draft) {
    State& state = draft.state;
    if (state.is_held_back() &&
        state.winner->origin.SameSource({kFromVariable}))
      state.winner = state.after_restart;
    state.layers.Withdraw({kFromVariable});
    state.initialized = false;
    return absl::OkStatus();
  };
  RestoreEach(entries, forget);
  // Nothing tells of the next use of an adopted flag.
  for (Entry* entry : entries) {
    if (entry->adoption == nullptr) continue;
    const auto read_again = [&](Proposal& proposal) {
      proposal.Edit(*entry, [](Draft& /*draft*/) { return absl::OkStatus(); });
    };
    Commit(read_again, CommitMode::kStep).IgnoreError();
  }
}

absl::Status ChangeEnvPolicy(EnvPolicy policy) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  status.Update(About("the prefix", CheckVariableName(policy.prefix)));
  if (!status.ok()) return status;
  // The policy comes first, because a check or rule may be an option's first
  // use.
  const EnvPolicy* next = KeepPolicy(std::move(policy));
  const EnvPolicy* old = ExchangeEnvPolicy(next);
  const std::vector<Entry*> readers = ReadersAffected(old, next);
  status = ReloadEnvironment(readers, CommitMode::kChange);
  if (status.ok()) return status;

  ExchangeEnvPolicy(old);
  const std::set<Entry*> earlier(readers.begin(), readers.end());
  std::vector<Entry*> since = ReadersAffected(old, next);
  EraseIf(since, [&](Entry* entry) { return earlier.count(entry) != 0; });
  ForgetEnvironment(since);
  return status;
}

void ProposeSecretFile(const SecretFile& file, Proposal& proposal) {
  const auto edit = [&file](Draft& draft) {
    const LayerPtr old = draft.state.layers.Find({kFromVariable});
    const OriginDetails* details = old ? old->origin.details.get() : nullptr;
    if (details == nullptr || details->file != file.path ||
        details->content_hash == file.Hash())
      return absl::OkStatus();
    const LayerPtr layer =
        LayerOfSecretFile(*draft.entry, draft.state, old->origin.name, file);
    // A file that has been bad from the start has nothing to lose.
    if (!layer->error.ok())
      return old->error.ok() ? layer->error : absl::OkStatus();
    draft.state.layers.Put(layer);
    draft.checked = layer.get();
    return absl::OkStatus();
  };
  const MutexLock lock(registry_mutex);
  const SourceRecord* record =
      SourceTable::Get().Find({kFromSecretFile, file.path});
  if (record == nullptr) return;
  for (Entry* entry : record->entries) proposal.Edit(*entry, edit);
}

namespace {

// True unless each of the option's variables is its name, with some prefix.
bool HasOtherVariables(const Entry& entry) {
  const Metadata& spec = entry.spec();
  return spec.env.has_value() || spec.secret || !spec.aliases.empty();
}

LayerPtr VariableLayerOf(const Entry& entry)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  const State* state = entry.state_if_any();
  return state && !state->retired ? state->layers.Find({kFromVariable})
                                  : nullptr;
}

void WarnOfMisspeltVariablesLocked(std::vector<std::string>& warnings)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  std::vector<std::string> given = VariableNames();
  VariableSet in_use;
  for (const Entry* entry : EntriesLocked()) {
    const LayerPtr layer = VariableLayerOf(*entry);
    if (layer != nullptr) in_use.insert(layer->origin.name);
    if (layer == nullptr && !entry->spec().hidden) continue;
    for (const std::string& name : VariablesOf(*entry)) in_use.insert(name);
  }
  EraseIf(given,
          [&](const std::string& name) { return in_use.count(name) != 0; });
  std::vector<std::string> meant(given.size());
  TypoFinder finder({given.begin(), given.end()});
  const bool has_policy = CurrentEnvPolicy() != nullptr;
  std::string prefixed;
  for (const Entry* entry : EntriesLocked()) {
    if (entry->spec().hidden || entry->retired()) continue;
    // The finder ignores case, so a name can stand for its variable.
    if (!has_policy && !HasOtherVariables(*entry)) {
      std::string_view name = entry->name;
      if (const Adoption* adoption = entry->adoption) {
        if (adoption->env_prefix.empty()) continue;
        name = prefixed.assign(adoption->env_prefix).append(name);
      }
      finder.Find(name, [&](size_t i) {
        if (!SameVariable(meant[i], given[i]))
          meant[i] = VariablesOf(*entry).front();
      });
      continue;
    }
    for (const std::string& variable : VariablesOf(*entry)) {
      finder.Find(variable, [&](size_t i) {
        if (!SameVariable(meant[i], given[i])) meant[i] = variable;
      });
    }
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (meant[i].empty() || SameVariable(meant[i], given[i])) continue;
    warnings.push_back(Cat("no option reads the variable ", QuoteName(given[i]),
                           "; did you mean ", Printable(meant[i]), "?"));
  }
}

// With the prefix APP_, the adopted flag `n` has the variable of the option
// app_n.
void WarnOfSharedVariablesLocked(std::vector<std::string>& warnings)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  VariableMap<const Entry*> flags;
  for (const bool adopted : {true, false}) {
    for (const Entry* entry : EntriesLocked()) {
      if (adopted != (entry->adoption != nullptr)) continue;
      const LayerPtr layer = VariableLayerOf(*entry);
      if (layer == nullptr) continue;
      const auto flag = flags.find(layer->origin.name);
      if (adopted) flags.emplace(layer->origin.name, entry);
      if (flag == flags.end()) continue;
      warnings.push_back(
          Cat(layer->origin.ToString(), " sets both ", entry->name, " and ",
              flag->second->name,
              "; adopt flags with another prefix, or give the option an .env"));
    }
    if (flags.empty()) return;
  }
}

// Returns the options whose names, with a prefix that is in use, are those of
// variables.
std::set<const Entry*> NamedByVariablesLocked()
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  std::set<std::string_view> prefixes = {""};
  if (const EnvPolicy* policy = CurrentEnvPolicy())
    prefixes.insert(policy->prefix);
  for (const Entry* entry : EntriesLocked()) {
    if (entry->adoption != nullptr)
      prefixes.insert(entry->adoption->env_prefix);
  }
  std::set<const Entry*> named;
  const auto note = [&](const Name& name) { named.insert(name.entry); };
  os::ForEachVariable(
      [&](std::string_view variable, std::string_view /*text*/) {
        for (const std::string_view prefix : prefixes) {
          if (SameVariable(variable.substr(0, prefix.size()), prefix))
            Names().ForEachIgnoringCase(variable.substr(prefix.size()), note);
        }
      });
  return named;
}

// The flag's own parser knows nothing of the limits that SetSpec gave it.
absl::Status ApplyLimits(Draft& draft) {
  Entry& entry = *draft.entry;
  const LayerPtr top = draft.state.top();
  const Source source = top->origin.kind.source;
  if ((source != Source::kFlag && source != Source::kCode) ||
      !entry.adoption->has_own_spec)
    return absl::OkStatus();
  absl::StatusOr<Value> value = ValidateFrom(
      entry.domain(), Input::Of(top->value), top->origin, UserCheck::kRun);
  if (!value.ok()) return value.status();
  if (!entry.limits().choices.empty() && !SameValue(*value, top->value))
    draft.state.layers.Put(
        entry.MakeLayer(Origin(top->origin), *std::move(value)));
  return absl::OkStatus();
}

// Returns the error of a layer that has one, or else the winner's.
absl::Status FindError(const State& state) {
  for (const LayerPtr& layer : state.layers.ToVector()) {
    if (!layer->error.ok()) return layer->error;
  }
  return state.winner->error;
}

}  // namespace

// The policy is loaded under the lock, so a new one either is used here or
// finds these options among its readers.
void InitializeAll() {
  EvaluateAll();  // A default may set variables.
  std::vector<Entry*> rest;
  std::vector<Entry*> adopted;
  {
    const MutexLock lock(registry_mutex);
    const std::set<const Entry*> may_be_set = NamedByVariablesLocked();
    for (Entry* entry : EntriesLocked()) {
      if (!entry->evaluated() || entry->retired() ||
          (entry->initialized() && entry->adoption == nullptr))
        continue;
      if (!HasOtherVariables(*entry) && may_be_set.count(entry) == 0 &&
          NeedsNoCommitLocked(*entry)) {
        entry->InitializeAtDefault();
        if (entry->adoption != nullptr) adopted.push_back(entry);
      } else {
        rest.push_back(entry);
      }
    }
  }
  for (Entry* entry : adopted) {
    if (!entry->adoption->HasDefaultValue()) rest.push_back(entry);
  }
  Variables variables;
  for (Entry* entry : rest) Initialize(*entry, variables);
}

absl::Status CommitAtStartUp(absl::FunctionRef<void(Proposal&)> propose,
                             HiddenByFlag hidden) {
  std::vector<std::string> warnings;
  std::vector<Entry*> doubtful;  // The proposal may yet put these right.
  std::vector<Entry*> adopted;   // Those that may need checking or writing.
  uint32_t ids = 0;
  {
    const MutexLock lock(registry_mutex);
    WarnOfMisspeltVariablesLocked(warnings);
    WarnOfSharedVariablesLocked(warnings);
    for (Entry* entry : EntriesLocked()) {
      const State* state = entry->state_if_any();
      ids = std::max(ids, entry->id + 1);
      if (const Adoption* adoption = entry->adoption;
          adoption != nullptr && !entry->has_started() && !entry->retired() &&
          (adoption->has_own_spec || adoption->flag->has_unchecked_default() ||
           (state && !adoption->flag->library().is_abseil)))
        adopted.push_back(entry);
      if (!entry->retired() &&
          (entry->spec().required ||
           (state && (!FindError(*state).ok() ||
                      state->layers.Find({kFromWriteOverLive})))))
        doubtful.push_back(entry);
    }
  }
  for (const std::string& warning : warnings) WarnOnce(warning);

  std::map<std::string_view, absl::Status> excused;
  const auto verify = [&](const Draft& draft) {
    const State& state = draft.state;
    if (draft.entry->spec().required && state.top() == state.default_layer)
      return MissingRequired(*draft.entry);
    absl::Status error = FindError(state);
    const LayerPtr variable = state.layers.Find({kFromVariable});
    if (hidden == HiddenByFlag::kError || !variable ||
        variable->error != error || !state.layers.Find({kFromFlag}) ||
        state.winner == variable)
      return error;
    excused[draft.entry->name] = error;
    return absl::OkStatus();
  };
  absl::Status status = Commit([&](Proposal& proposal) {
    propose(proposal);
    proposal.EndStartUp(ids);
    for (Entry* entry : adopted) proposal.Edit(*entry, &ApplyLimits);
    for (Entry* entry : doubtful) proposal.Verify(*entry, verify);
  });
  if (!status.ok()) return status;
  for (const auto& [name, error] : excused)
    WarnUnlessOk(About(Cat("--", name, " hides a bad variable"), error));
  return status;
}

KNOBS_INTERNAL_END

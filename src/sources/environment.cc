#include "sources/environment.h"

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "registry/computed.h"
#include "registry/naming.h"
#include "registry/user_code.h"
#include "registry/validation.h"
#include "registry/variable_names.h"
#include "sources/doubtful_text.h"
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

// For a service named "my-app", Kubernetes sets MY_APP_PORT and others like it
// to a URL, in every pod of the namespace.
absl::Status WithKubernetesHint(const absl::Status& error,
                                std::string_view variable,
                                std::string_view text) {
  const size_t port = variable.rfind("_PORT");
  const std::string_view scheme = text.substr(0, text.find("://"));
  if (port == std::string_view::npos || scheme == text ||
      (scheme != "tcp" && scheme != "udp" && scheme != "sctp")) {
    return error;
  }
  return Reword(
      error, Cat(error.message(),
                 "; Kubernetes sets this variable for a service named ",
                 Printable(absl::StrReplaceAll(Lower(variable.substr(0, port)),
                                               {{"_", "-"}})),
                 ": give the flag, set the variable yourself, or set "
                 "enableServiceLinks: false"));
}

LayerPtr LayerOfText(Entry& entry, const State& state, const Origin& origin,
                     std::string_view text, UserCheck check) {
  absl::StatusOr<Value> value = ValidateOption(
      entry.domain(), Input::Text(text), origin, UserCheck::kSkip);
  if (!value.ok()) {
    return ErrorLayer(entry, origin,
                      WithKubernetesHint(value.status(), origin.name, text));
  }
  WarnOfDoubtfulText(entry, text, origin);
  LayerPtr layer = entry.MakeLayer(Origin(origin), *std::move(value));
  if (check == UserCheck::kSkip) return layer;

  // An unchanged value is not checked again. A check that reads other options
  // might refuse it by now, and a reload should not fail for that.
  const LayerPtr old = state.layers.Find(origin);
  if (old != nullptr && old->error.ok() && SameValue(old->value, layer->value))
    return layer;
  absl::Status status = RunCheck(*layer);
  return status.ok() ? layer : ErrorLayer(entry, origin, std::move(status));
}

LayerPtr LayerOfFile(Entry& entry, const State& state, const SecretFile& file,
                     UserCheck check) {
  if (file.text.ok())
    return LayerOfText(entry, state, file.origin, *file.text, check);
  return ErrorLayer(
      entry, file.origin,
      About(Cat(entry.name, ": ", file.origin.ToString()), file.text.status()));
}

// Returns the options that have read their variables, and have other ones under
// one policy than under the other.
std::vector<Entry*> ReadersAffected(const EnvPolicy* a, const EnvPolicy* b) {
  std::vector<Entry*> affected;
  const MutexLock lock(registry_mutex);
  for (Entry* entry : GetRegistry().entries) {
    if (entry->in_use() && entry->state().env_read &&
        VariablesOf(*entry, a) != VariablesOf(*entry, b)) {
      affected.push_back(entry);
    }
  }
  return affected;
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
  const VariableList names = VariablesOf(entry);
  const auto warn_of = [&](size_t variable) {
    if (variable > 0)
      WarnIfAlias(entry, definition.texts().aliases[variable - 1]);
    WarnIfDeprecated(entry);
  };
  const std::optional<SecretPath> secret =
      definition.domain.secret ? FindSecretPath(names, variables)
                               : std::nullopt;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<std::string> text = variables.Get(names[i]);
    // An image or a template often leaves a secret's variable empty.
    if (!text.has_value() || CountsAsUnset(definition.domain, *text) ||
        (secret.has_value() && text->empty()))
      continue;
    warn_of(i);
    return LayerOfText(entry, state, {kFromVariable, names[i]}, *text, check);
  }
  if (!secret.has_value()) return nullptr;
  warn_of(secret->index);
  LayerPtr old = state.layers.Find({kFromVariable});
  if (old != nullptr && IsSpentPipe(old->origin, *secret)) return old;
  return LayerOfFile(entry, state, ReadSecretFile(*secret), check);
}

void ProposeSecretFile(const LayerPtr& old, const SecretFile& file,
                       Proposal& proposal) {
  proposal.Add(old->entry, [&](State& state) {
    const LayerPtr now = state.layers.Find({kFromVariable});
    if (now != nullptr && now->origin == file.origin) return;
    if (now != old) return proposal.MarkOutdated();
    const LayerPtr layer =
        LayerOfFile(old->entry, state, file, UserCheck::kRun);
    // A file that was bad from the start does not hold up the others.
    if (old->error.ok()) proposal.Fail(layer->error);
    if (!layer->error.ok()) return;
    if (!old->entry.SeenByDefaults(state)->error.ok())
      state.first_reading = layer;
    state.layers.Put(layer);
  });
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

absl::Status ChangeEnvPolicy(EnvPolicy policy) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  status.Update(About("the prefix", CheckVariableName(policy.prefix)));
  if (!status.ok()) return status;
  Registry& registry = GetRegistry();
  const EnvPolicy* next = [&] {
    const MutexLock lock(registry_mutex);
    return &registry.env_policies.emplace_front(std::move(policy));
  }();
  // The policy comes first, because a check or rule may be an option's first
  // use.
  const EnvPolicy* old = registry.env_policy.exchange(next);
  const std::vector<Entry*> readers = ReadersAffected(old, next);
  status = ReloadEnvironment(readers, Reload::kWhileRunning);
  if (status.ok()) return status;

  registry.env_policy.store(old);
  const std::set<Entry*> earlier(readers.begin(), readers.end());
  Proposal undo;
  for (Entry* entry : ReadersAffected(old, next)) {
    if (earlier.count(entry) == 0)
      undo.Add(*entry, [](State& state) { state.ForgetFirstReading(); });
  }
  undo.Commit(CommitChecks::kNone).IgnoreError();
  ReviewComputedDefinitions();
  return status;
}

KNOBS_INTERNAL_END

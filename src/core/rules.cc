#include "core/rules.h"

#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "core/validation.h"
#include "knobs/internal/frames.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns text such as " with a = 1 from flag --a", for the first few changes.
std::string DescribeChanges(const Transitions& changes) {
  constexpr size_t kMaxShown = 8;
  std::string text;
  size_t shown = 0;
  for (const Transition& change : changes) {
    const Layer& layer = *change.after;
    if (SameValue(layer.value, change.before->value)) continue;
    if (shown == kMaxShown) return text + ", ...";
    text += Cat(shown++ == 0 ? " with " : ", ", layer.entry.name, " = ",
                DisplayBriefly(layer.entry.domain(), layer.value), " from ",
                layer.origin.ToString());
  }
  return text;
}

absl::Status RunRule(std::string_view name, const Rule& rule,
                     const Transitions& changes) {
  std::vector<LayerPtr> proposed;
  for (const Transition& change : changes) {
    if (change.after->error.ok()) proposed.push_back(change.after);
  }
  const Scope no_overrides;
  const UserCodeScope scope;
  absl::Status status = rule(LayerSet::Of(proposed));
  if (!scope.error.ok()) return scope.error;
  if (status.ok()) return status;
  return About(Cat("rule ", Excerpt(name), " fails", DescribeChanges(changes)),
               HideSecrets(status, proposed));
}

// Calls `run_rules` with what a restart would change after `drafts`, if
// anything.
absl::Status CheckRestart(
    Drafts& drafts,
    absl::FunctionRef<absl::Status(const Committed&)> run_rules) {
  if (!drafts.DiffersAfterRestart()) return absl::OkStatus();
  Variables variables;
  Drafts restart(variables);
  {
    const MutexLock lock(registry_mutex);
    restart.AddForRestart(drafts);
  }
  restart.Settle(Drafts::IfFrozen::kLeaveToCaller);
  Committed commit;
  restart.ListTransitions(commit.transitions);
  Errors errors;
  for (const Transition& change : commit.transitions) {
    if (change.before->error.ok()) errors.Add(change.after->error);
  }
  return About("after a restart",
               errors.empty() ? run_rules(commit) : errors.ToStatus());
}

}  // namespace

absl::StatusOr<Subscription> AddRule(std::string_view name, Rule rule) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  ObserverFunction run = [name = std::string(name),
                          rule = std::move(rule)](const Committed& commit) {
    return RunRule(name, rule, commit.transitions);
  };
  Variables variables;
  Drafts no_changes(variables);
  const Scope no_overrides;
  const UserCodeScope no_writes(UserCodeScope::Running::kCommit);
  const CommitLock lock;
  status = run({});
  if (status.ok()) status = CheckRestart(no_changes, run);
  if (!status.ok()) return status;
  return AddObserver(nullptr, std::move(run));
}

absl::Status CheckRules(Drafts& drafts, const Committed& commit) {
  if (absl::Status status = RunRules(commit); !status.ok()) return status;
  return CheckRestart(
      drafts, [](const Committed& restart)
                  ABSL_NO_THREAD_SAFETY_ANALYSIS { return RunRules(restart); });
}

KNOBS_INTERNAL_END

#include "registry/rules.h"

#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "knobs/internal/guard_and_scope.h"
#include "registry/observers.h"
#include "registry/secrets.h"
#include "registry/user_code.h"
#include "value/format.h"
#include "value/type.h"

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
  std::vector<ValueUnderTest> values;
  for (const Transition& change : changes) {
    const LayerPtr& layer = change.after;
    if (!layer->error.ok()) continue;
    proposed.push_back(layer);
    values.push_back({layer->entry.domain(), layer->value});
  }
  const Scope no_overrides;
  const UserCodeScope scope;
  absl::Status status = rule(LayerSet::Of(proposed));
  if (!scope.error.ok()) return scope.error;
  if (status.ok()) return status;
  return About(Cat("rule ", Excerpt(name), " fails", DescribeChanges(changes)),
               HideSecrets(status, values));
}

}  // namespace

absl::StatusOr<Subscription> AddRule(std::string_view name, Rule rule) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  const CommitLock lock;
  status = RunRule(name, rule, {});
  if (!status.ok()) return status;
  return AddObserver(nullptr,
                     [name = std::string(name),
                      rule = std::move(rule)](const Committed& commit) {
                       return RunRule(name, rule, commit.transitions);
                     });
}

KNOBS_INTERNAL_END

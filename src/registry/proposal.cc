#include "registry/proposal.h"

#include <algorithm>
#include <memory>
#include <string>

#include "knobs/internal/held.h"
#include "knobs/internal/thread_state.h"
#include "knobs/transaction.h"
#include "registry/definition.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/subscriber.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

// The states that a commit would leave, in the order first touched.
class Draft {
 public:
  State& StateOf(Entry& entry) {
    if (!Has(entry)) {
      entry.draft_index = changes.size();
      changes.push_back({&entry, entry.state});
    }
    return changes[entry.draft_index].state;
  }

  void WithdrawEverywhere(const Origin& origin) {
    for (Entry* entry : GetRegistry().entries) {
      if (Has(*entry) ||
          (!entry->retired && entry->state.Find(origin.source) != nullptr)) {
        StateOf(*entry).Withdraw(origin);
      }
    }
  }

  bool Has(const Entry& entry) const {
    return entry.draft_index < changes.size() &&
           changes[entry.draft_index].entry == &entry;
  }

  std::vector<Change> changes;
};

// A variable that has not changed keeps its layer, which a check that depends
// on other values might refuse by now.
void ApplyVariable(const Entry& entry, Layer layer, State& state) {
  const Layer* old = state.Find(Source::kEnvironment);
  if (old != nullptr && old->box != nullptr && layer.box != nullptr &&
      SameValue(old->box->value, layer.box->value)) {
    layer.box = old->box;
  } else {
    CheckLayer(entry, layer);
  }
  state.Withdraw(layer.origin);
  if (!layer.origin.detail.empty()) state.Put(std::move(layer));
  state.env_read = true;
}

bool Holds(const Entry& entry, const BoxPtr& box) {
  return box == entry.default_box ||
         std::any_of(entry.state.layers.begin(), entry.state.layers.end(),
                     [&](const Layer& layer) { return layer.box == box; });
}

// Whether the option may go from its present state to `next`.
absl::Status CheckChange(const Entry& entry, const State& next, bool reloaded,
                         Demands demands) {
  if (entry.retired) {
    return absl::FailedPreconditionError(
        Cat(entry.name, " was retired by a ConfigSaver"));
  }
  if (!next.Fault().ok()) {
    // A file or preset may go beneath a bad variable that wins already.
    const bool uncovered = entry.state.Fault().ok() || reloaded;
    return demands.readable && uncovered ? next.Fault() : absl::OkStatus();
  }
  const BoxPtr& before = entry.ValueIn(entry.state);
  const BoxPtr& after = entry.ValueIn(next);
  if (SameValue(before->value, after->value)) {
    return absl::OkStatus();
  }
  if (entry.state.latched) {
    return absl::FailedPreconditionError(
        Cat(entry.name, ": cannot take ", Display(entry.domain(), after->value),
            " from ", entry.OriginIn(next).ToString(),
            ": it is a start-up option, and the program has already read ",
            Display(entry.domain(), before->value)));
  }
  // A value that shows again passed its check once, but that may be long ago.
  if (!Holds(entry, after)) return absl::OkStatus();
  absl::Status status = RunCheck(entry, after->value);
  if (status.ok()) return status;
  return Refuse(entry, Input::Of(after->value), entry.OriginIn(next), status);
}

void AddBadVariables(const Draft& draft, Faults& faults) {
  for (Entry* entry : AllEntries()) {
    Load(*entry);
    if (const Layer* layer = entry->state.Find(Source::kEnvironment)) {
      faults.Add(layer->fault);
    } else if (!draft.Has(*entry)) {
      faults.Add(entry->state.Fault());  // A default that its check refuses.
    }
  }
}

// As in " with a = 1 from flag --a", for the first few changes.
std::string DescribeChanges(const std::vector<Change>& changes) {
  constexpr size_t kMaxShown = 8;
  std::string text;
  size_t shown = 0;
  for (const auto& [entry, state] : changes) {
    const Value& value = entry->ValueIn(state)->value;
    if (SameValue(value, entry->ValueIn(entry->state)->value)) continue;
    if (shown == kMaxShown) return text + ", ...";
    text += Cat(shown++ == 0 ? " with " : ", ", entry->name, " = ",
                Display(entry->domain(), value), " from ",
                entry->OriginIn(state).ToString());
  }
  return text;
}

}  // namespace

void Proposal::Give(Entry& entry, Input input, Origin origin) {
  EnsureDescribed(entry);
  absl::StatusOr<BoxPtr> box = Accept(entry, input, origin);
  if (!box.ok()) return Fail(box.status());
  // A dump lists every option, used or not.
  if (origin.source != Source::kFile ||
      !SameValue((*box)->value, entry.default_box->value)) {
    GiveNotice(entry);
  }
  edits_.push_back({&entry, {std::move(origin), *std::move(box)}});
}

void Proposal::Give(std::string_view name, Input input, Origin origin) {
  Name* found = FindName(name);
  if (found == nullptr) return FailUnknown(name, origin);
  Give(Use(*found), input, std::move(origin));
}

void Proposal::FailUnknown(std::string_view name, const Origin& origin) {
  const auto known =
      faults_.full() ? std::vector<std::string_view>() : OptionNames();
  Fail(About(origin.ToString(), UnknownOption(name, known)));
}

void Proposal::Withdraw(Entry& entry, Source source) {
  edits_.push_back({&entry, {{source, ""}, nullptr}});
}

void Proposal::WithdrawEverywhere(Origin origin) {
  edits_.push_back({nullptr, {std::move(origin), nullptr}});
}

void Proposal::ReloadEnv(Entry& entry) {
  Withdraw(entry, Source::kEnvironment);
}

absl::Status Proposal::Commit(Demands demands) {
  absl::Status allowed = Hook::AllowWrite();
  if (!allowed.ok()) return allowed;

  Draft draft;
  draft.changes.reserve(edits_.size());
  RegistryLock lock;
  {
    const Scope no_overrides;
    bool reloaded = false;
    for (auto& [entry, layer] : edits_) {
      if (entry == nullptr) {
        draft.WithdrawEverywhere(layer.origin);
      } else if (layer.origin.source == Source::kEnvironment) {
        reloaded = true;
        ApplyVariable(*entry, ReadVariables(*entry), draft.StateOf(*entry));
      } else {
        Load(*entry);
        CheckLayer(*entry, layer);
        if (!layer.fault.ok()) {
          Fail(layer.fault);
          continue;
        }
        State& state = draft.StateOf(*entry);
        state.Withdraw(layer.origin);
        if (layer.box != nullptr) state.Put(std::move(layer));
      }
    }
    if (demands.good_variables) AddBadVariables(draft, faults_);
    for (const auto& [entry, state] : draft.changes) {
      Fail(CheckChange(*entry, state, reloaded, demands));
    }
    if (demands.rules && faults_.empty()) {
      // A copy, because a rule may end its own subscription.
      for (const auto& rule : std::vector(GetRegistry().rules)) {
        Fail(RunRule(*rule, draft.changes));
      }
    }
  }
  if (!faults_.empty()) return faults_.ToStatus();

  for (auto& [entry, state] : draft.changes) {
    state.latched = entry->state.latched;  // A default may have read it since.
  }
  Install(std::move(draft.changes), lock);
  return absl::OkStatus();
}

void Install(std::vector<Change> changes, RegistryLock& lock) {
  std::vector<std::shared_ptr<Subscriber>> subscribers;
  for (auto& [entry, state] : changes) {
    std::swap(entry->state, state);
    // First, so that whoever reads the new value gets no old fingerprint.
    if (entry->about.in_fingerprint) ++marked_version;
    entry->Publish();
    if (entry->subscribers.empty()) continue;
    Load(*entry);
    if (!entry->state.Fault().ok()) continue;
    subscribers.insert(subscribers.end(), entry->subscribers.begin(),
                       entry->subscribers.end());
  }
  lock.Release();
  NotifyAll(subscribers);
}

absl::Status RunRule(const Rule& rule, const std::vector<Change>& changes) {
  const std::shared_ptr<const Rule::Function> function = rule.function;
  if (function == nullptr) return absl::OkStatus();
  std::vector<Held> proposed;
  std::vector<Candidate> candidates;
  for (const auto& [entry, state] : changes) {
    if (!state.Fault().ok()) continue;
    proposed.push_back(entry->Hold(entry->ValueIn(state)));
    candidates.push_back({entry, &entry->ValueIn(state)->value});
  }

  const Scope no_overrides;
  const Hook hook;
  absl::Status status = (*function)(Access::Make<Values>(
      std::make_shared<const HeldSet>(std::move(proposed))));
  if (!hook.fault.ok()) return hook.fault;
  if (status.ok()) return status;
  return About(
      Cat("rule ", Excerpt(rule.name), " fails", DescribeChanges(changes)),
      Redact(status, candidates));
}

absl::Status SetValue(Entry& entry, const Value& value, CallSite site) {
  Proposal proposal;
  proposal.Give(entry, Input::Of(value), {Source::kCode, ToString(site)});
  return proposal.Commit();
}

absl::Status ResetValue(Entry& entry) {
  Proposal proposal;
  proposal.Withdraw(entry, Source::kFlag);
  proposal.Withdraw(entry, Source::kCode);
  return proposal.Commit();
}

}  // namespace knobs::internal

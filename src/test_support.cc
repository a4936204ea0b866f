#include "knobs/internal/test_support.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "platform.h"
#include "registry/definition.h"
#include "registry/environment.h"
#include "registry/proposal.h"
#include "registry/registry.h"
#include "thread/overrides.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

// Unlinks this thread's guards and scopes from `epoch` on. Their destructors,
// if they ever run, then do nothing.
void UnlinkSince(uint64_t epoch, std::vector<std::string>& leaks) {
  ThreadState& thread = this_thread;
  for (Slot& slot : std::span(thread.slots, thread.slot_count)) {
    while (slot.guard != nullptr && slot.guard->epoch >= epoch) {
      Guard& guard = *std::exchange(slot.guard, slot.guard->older);
      leaks.push_back(Cat("the test left a guard on ",
                          NameInSlot(std::exchange(guard.slot, kNotReady)),
                          " behind, made at ", ToString(guard.site)));
    }
  }
  while (thread.scope != nullptr && thread.scope->epoch >= epoch) {
    leaks.push_back(Cat("the test left a ScopedContext behind: ",
                        Context::Current().ToString()));
    std::exchange(thread.scope, thread.scope->older)->epoch = 0;
  }
  thread.ForgetReads();
}

std::string DescribeLeak(const Entry& entry) {
  return Cat("the test left ", entry.name, " changed, and now ",
             Display(entry.domain(), entry.ValueIn(entry.state)->value),
             " from ", entry.OriginIn(entry.state).ToString(),
             "; use knobs::Override or a ConfigSaver");
}

std::vector<Entry*> EntriesThatRead(const std::string& variable) {
  std::vector<Entry*> entries = AllEntries();
  std::erase_if(entries, [&](const Entry* entry) {
    return std::ranges::count(entry->variables, variable) == 0;
  });
  return entries;
}

std::vector<std::string> ValueNames(Entry& entry) {
  EnsureDescribed(entry);
  if (IsBool(*entry.type)) return {"false", "true"};
  const std::vector<Choice>& choices = entry.domain().choices;
  if (choices.empty())
    Fatal(Cat("AllValues: ", entry.name, " has no .choices"));
  std::vector<std::string> names;
  for (const Choice& choice : choices) {
    // An enum may have several names for one value.
    const bool first_name =
        entry.type->item->kind != Kind::kEnum ||
        ToText(entry.domain(), ToValue(*entry.type, choice.bits)) ==
            choice.name;
    if (first_name) names.push_back(choice.name);
  }
  return names;
}

}  // namespace

struct Checkpoint::Rep {
  // An option that came later had no layers.
  State StateOf(const Entry& entry) const {
    return entry.id < states.size() ? states[entry.id] : State();
  }
  bool MadeByDefineSince(const Entry& entry) const {
    return entry.id >= states.size() && entry.MadeByDefine();
  }

  // A first read may be of a variable that the test itself has set.
  bool ReadNewVariable(const Entry& entry) const {
    const Layer* layer = entry.state.Find(Source::kEnvironment);
    return layer != nullptr && !StateOf(entry).env_read &&
           std::ranges::count(variables, layer->origin.detail) == 0;
  }

  std::vector<std::string> variables = VariableNames();
  std::vector<State> states;  // By id.
  Presets presets;
  uint64_t epoch = ++this_thread.epoch;
};

Checkpoint::Checkpoint() {
  auto rep = std::make_unique<Rep>();
  const RegistryLock lock;
  for (const Entry* entry : GetRegistry().entries) {
    rep->states.push_back(entry->state);
  }
  rep->presets = GetRegistry().presets;
  rep_ = std::move(rep);
}

Checkpoint::~Checkpoint() = default;

void Checkpoint::Restore() const {
  std::vector<Change> changes;
  RegistryLock lock;
  GetRegistry().presets = rep_->presets;
  for (Entry* entry : GetRegistry().entries) {
    if (entry->retired) continue;
    if (rep_->MadeByDefineSince(*entry)) {
      Retire(*entry);
    } else {
      changes.push_back({entry, rep_->StateOf(*entry)});
    }
  }
  Install(std::move(changes), lock);
}

std::vector<std::string> Checkpoint::UndoLeaks() const {
  std::vector<std::string> leaks;
  UnlinkSince(rep_->epoch, leaks);
  std::vector<Change> changes;
  RegistryLock lock;
  for (Entry* entry : GetRegistry().entries) {
    State saved = rep_->StateOf(*entry);
    if (entry->retired ||
        !(entry->state.ChangedSince(saved) || rep_->ReadNewVariable(*entry)))
      continue;
    leaks.push_back(DescribeLeak(*entry));
    changes.push_back({entry, std::move(saved)});
  }
  Install(std::move(changes), lock);
  return leaks;
}

VariableChange::VariableChange(std::string variable,
                               const std::optional<std::string>& text)
    : variable_(std::move(variable)),
      old_text_(GetVariable(variable_)),
      status_(SetVariable(variable_, text)) {
  if (!status_.ok()) {
    status_ = About(Cat("cannot set ", QuoteName(variable_)), status_);
    return;
  }
  Proposal proposal;
  for (Entry* entry : EntriesThatRead(variable_)) proposal.ReloadEnv(*entry);
  status_ = proposal.Commit({.readable = false, .rules = false});
}

// Each option reads the variable as if for the first time, so that neither a
// latch nor a one-way check stands in the way.
void VariableChange::Undo() const {
  // Only a name that could not be set either can fail here.
  SetVariable(variable_, old_text_).IgnoreError();
  std::vector<Change> changes;
  RegistryLock lock;
  for (Entry* entry : EntriesThatRead(variable_)) {
    State& state = entry->state;
    const BoxPtr before = entry->ValueIn(state);
    const bool latched = std::exchange(state.latched, false);
    state.Withdraw({Source::kEnvironment, ""});
    state.env_read = false;
    entry->Publish();
    Load(*entry);
    changes.push_back({entry, state});
    changes.back().state.latched =
        latched && SameValue(before->value, entry->ValueIn(state)->value);
  }
  Install(std::move(changes), lock);
}

std::vector<Context> AllCombinations(const std::vector<Entry*>& entries) {
  std::vector<Context> contexts = {Context()};
  for (Entry* entry : entries) {
    const std::vector<std::string> values = ValueNames(*entry);
    for (const Context& base : std::exchange(contexts, {})) {
      for (const std::string& value : values) {
        absl::StatusOr<Context> next = base.WithText(NameOf(*entry), value);
        if (!next.ok()) Fatal(Cat("AllValues: ", next.status().message()));
        contexts.push_back(*std::move(next));
      }
    }
  }
  return contexts;
}

std::string TestName(const Context& context) {
  const auto& set = Access::Rep(context);
  if (set == nullptr) return "no_overrides";
  std::map<std::string, std::string> values;
  for (const Held& held : set->values()) {
    const Entry& entry = *held.entry;
    std::string& name = values[std::string(entry.name)];
    // Other characters go by their code, so that "a-b" and "a.b" stay distinct.
    for (const char c :
         PublicText(entry.domain(), entry.BoxOf(held.word)->value)) {
      const auto byte = static_cast<unsigned char>(c);
      name += absl::ascii_isalnum(byte) || c == '_' ? std::string(1, c)
                                                    : Cat("_", byte, "_");
    }
  }
  return absl::StrJoin(values, "__", absl::PairFormatter("_"));
}

}  // namespace knobs::internal

#include "core/adoption.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/validation.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::shared_ptr<const LastSeen> Seen(const Value& value, const Value& written,
                                     bool given) {
  return std::make_shared<const LastSeen>(LastSeen{value, written, given});
}

class AdoptedFlag final : public Adoption {
 public:
  explicit AdoptedFlag(FlagToAdopt&& given)
      : flag_(std::move(given.flag)),
        file_(std::move(given.file)),
        handle_{&flag_->type(), {file_.c_str(), 0}, nullptr, 0, nullptr},
        entry_(flag_->name(), handle_, this) {
    arguments_.SetHelp(given.help, /*is_literal=*/false);
    arguments_.spec = new Metadata(std::move(given.spec));
    arguments_.spec->mutability = Mutability::kProcess;
    if (is_bare_text()) {
      arguments_.spec->check = [this](const Value& value) {
        return CheckBareText(value);
      };
    }
    const LayerPtr layer =
        entry_.MakeLayer({kFromDefault, {}, handle_.site}, flag_->Default());
    at_adoption.default_layer = layer;
    at_adoption.last_seen = Seen(layer->value, layer->value, /*given=*/false);
    Follow(at_adoption);
    at_adoption.winner = at_adoption.after_restart = at_adoption.top();
  }

  const Entry& entry() const { return entry_; }

  void Register() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    const LayerPtr& layer = at_adoption.default_layer;
    entry_.Define(arguments_, {layer->word, layer});
    AddHandleLocked(entry_, handle_);
    State first = at_adoption;
    static_cast<void>(entry_.Install(first));
  }

  // Call this once the entry is registered. It reads the variable.
  void StartWriting() {
    writer_ = AddObserver(&entry_, [this](const Committed& /*commit*/) {
      WriteWinner();
      return absl::OkStatus();
    });
  }

  void Follow(State& state) const override;
  std::optional<Value> ParseAsFlag(std::string_view text) const override {
    const DelayFork delay;
    return flag_->Parse(text);
  }

 private:
  bool is_bare_text() const { return entry_.type.item->is_bare_text; }
  bool IsDefault(const Value& value) const {
    return SameValue(value, at_adoption.default_layer->value);
  }
  absl::Status CheckBareText(const Value& value) const;
  void WriteWinner();

  const std::unique_ptr<const ForeignFlag> flag_;
  const std::string file_;
  const Handle handle_;
  mutable Entry entry_;
  Arguments arguments_;
  Subscription writer_;
};

// A parser may well refuse the text of its default, such as "" for "unset".
absl::Status AdoptedFlag::CheckBareText(const Value& value) const {
  if (flag_->IsSaved(value) || IsDefault(value)) return absl::OkStatus();
  const DelayFork delay;
  absl::Status status = flag_->Check(value.text);
  const bool has_reason = !status.message().empty() && !entry_.secret();
  return status.ok() || has_reason
             ? status
             : InvalidArgument("the flag's parser refuses it");
}

void AdoptedFlag::Follow(State& state) const {
  if (state.last_seen == nullptr || state.retired) return;
  const DelayFork delay;
  const bool was_given = state.last_seen->given;
  const bool given = flag_->given();
  if (given == was_given && SameValue(flag_->Read(), state.last_seen->value))
    return;

  const Value value = flag_->Save();
  state.last_seen = Seen(value, value, given);
  const bool is_parsed = given && !was_given;
  const auto put = [&](const OriginKind& kind) {
    state.layers.Put(entry_.MakeLayer(
        {kind, is_parsed ? Cat("--", entry_.name) : "absl::SetFlag"},
        Value(value)));
  };
  const auto differs = [&] {
    return !state.top()->error.ok() || !SameValue(state.top()->value, value);
  };

  // An absl::FlagSaver may have put back the value of a lower layer.
  state.layers.Withdraw({kFromWriteOverLive});
  state.layers.Withdraw({kFromCode});
  if (was_given && !given) state.layers.Withdraw({kFromFlag});
  if (is_parsed || differs()) put(is_parsed ? kFromFlag : kFromCode);
  // The program reads the flag, so that is the option's value, even over a live
  // one. The next commit to the option writes the flag, and ends this layer.
  if (differs()) put(kFromWriteOverLive);
}

// Calls never overlap, as for any callback. While a bad variable wins, the flag
// keeps what it has.
void AdoptedFlag::WriteWinner() {
  const DelayFork delay;
  Variables variables;
  LayerPtr winner;
  CommitForReader(entry_, variables, [&](State& state) {
    const bool is_written =
        state.last_seen &&
        SameValue(state.last_seen->written, state.winner->value);
    winner = is_written || !state.winner->error.ok() ? nullptr : state.winner;
    if (winner != nullptr) state.last_seen = nullptr;
  });
  if (winner == nullptr) return;

  const Value& value = is_bare_text() && !flag_->IsSaved(winner->value) &&
                               IsDefault(winner->value)
                           ? at_adoption.default_layer->value
                           : winner->value;
  bool written = true;
  const absl::Cleanup resume_following = [&] {
    // If the parser has changed its mind, the next Follow finds the difference.
    const auto seen = Seen(is_bare_text() && written ? flag_->Read() : value,
                           value, flag_->given());
    CommitForReader(entry_, variables,
                    [&](State& state) { state.last_seen = seen; });
  };
  written = flag_->Write(value, entry_.secret());
  if (!written) {
    Warn(Cat(entry_.name,
             " keeps its value: its parser now refuses the one from ",
             winner->origin.ToString()));
  }
}

}  // namespace

absl::Status Adopt(std::vector<FlagToAdopt> flags) {
  if (absl::Status status = UserCodeScope::CheckMayWrite(); !status.ok())
    return status;
  std::vector<std::unique_ptr<AdoptedFlag>> made;
  made.reserve(flags.size());
  for (FlagToAdopt& flag : flags)
    made.push_back(std::make_unique<AdoptedFlag>(std::move(flag)));
  EvaluateOtherNames();

  std::vector<AdoptedFlag*> registered;
  {
    const MutexLock lock(registry_mutex);
    Errors errors;
    for (const auto& flag : made) {
      const Entry& entry = flag->entry();
      const Entry* other = Names().Find(entry.name);
      if (other ? other->adoption != nullptr : !IsBuiltinName(entry.name))
        continue;
      errors.Add(About(Cat("cannot adopt the ABSL_FLAG ", entry.name, " in ",
                           ToString(entry.handle.site)),
                       CheckNameLocked(entry.name, entry.type)));
    }
    if (!errors.empty()) return errors.ToStatus();
    for (auto& flag : made) {
      // Another thread may have adopted the flag meanwhile.
      if (Names().Find(flag->entry().name) != nullptr) continue;
      flag->Register();
      registered.push_back(flag.release());
    }
  }
  for (AdoptedFlag* flag : registered) flag->StartWriting();
  return absl::OkStatus();
}

void ProposeParsedFlag(Entry& entry, std::optional<std::string_view> text,
                       const Origin& origin, Proposal& proposal) {
  Initialize(entry, proposal.variables());
  proposal.Edit(entry, [text, origin](Draft& draft) {
    std::shared_ptr<const LastSeen>& seen = draft.state.last_seen;
    if (seen == nullptr) return absl::OkStatus();
    Value value = seen->value;
    // The flag's unparser may round, so only the given text is exact.
    if (text.has_value() && draft.entry->type.item->is_bare_text) {
      value.text = *text;
      seen = Seen(seen->value, value, seen->given);
    }
    return draft.Put(draft.entry->MakeLayer(Origin(origin), std::move(value)),
                     0, /*unchanged=*/true);
  });
}

KNOBS_INTERNAL_END

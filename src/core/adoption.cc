#include "core/adoption.h"

#include <map>
#include <tuple>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/containers.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/secrets.h"
#include "core/start_up.h"
#include "core/validation.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Most flags have one of a few specs, which they share.
const Metadata* SharedSpec(bool is_secret, bool is_hidden, bool is_reloadable)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const specs =
      new std::map<std::tuple<bool, bool, bool>, Metadata>;
  const auto [found, is_new] =
      specs->try_emplace({is_secret, is_hidden, is_reloadable});
  Metadata& spec = found->second;
  if (!is_new) return &spec;
  spec.secret = is_secret;
  spec.hidden = is_hidden;
  spec.mutability = is_reloadable ? Mutability::kProcess : Mutability::kStartup;
  return &spec;
}

class AdoptedFlag final : public Adoption {
 public:
  explicit AdoptedFlag(FlagToAdopt&& given)
      : Adoption(std::move(given.flag), given.env_prefix),
        file_(flag->file()),
        help_(flag->help()),
        handle_{&flag->type(), {file_.c_str(), 0}, nullptr, 0, nullptr},
        entry_(flag->name(), handle_, this),
        default_(flag->Default()),
        is_secret_(given.is_secret),
        is_reloadable_(given.is_reloadable) {
    if (IsUntouched() && !is_bare_text() && !flag->was_set()) return;
    const LayerPtr layer = DefaultLayer();
    State& first = *(at_adoption = std::make_unique<State>());
    first.default_layer = layer;
    first.last_seen = MakeLastSeen(default_, default_, /*given=*/false);
    if (flag->was_set()) {
      first.layers.Put(entry_.MakeLayer({kFromCode, flag->library().setter},
                                        Value(default_)));
    }
    Follow(first);
    first.winner = first.after_restart = first.top();
  }

  const Entry& entry() const { return entry_; }

  void Register() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    Arguments arguments;
    if (help_.has_value()) arguments.help = *help_;
    arguments.spec = SharedSpec(is_secret_, !help_.has_value(), is_reloadable_);
    if (is_bare_text()) {
      arguments.EditLimits().check = MakeCheck(
          [this](const Value& value) { return CheckBareText(value); });
    }
    entry_.Define(arguments,
                  IsScalar(entry_.type)
                      ? Evaluated{ToWord(entry_.type, default_)}
                      : Evaluated{0, at_adoption ? at_adoption->default_layer
                                                 : DefaultLayer()});
    AddHandleLocked(entry_, handle_);
    if (at_adoption == nullptr) return;
    State first = *at_adoption;
    static_cast<void>(entry_.Install(first));
  }

  // Call this once the entry is registered. It reads the variable.
  void StartWriting() {
    if (!flag->library().is_abseil) return;
    writer_ = AddObserver(&entry_, [this](const Committed& /*commit*/) {
      WriteWinner();
      return absl::OkStatus();
    });
  }

  void Follow(State& state) const override;

  bool IsUntouched() const override {
    return HasDefaultValue() && !WasGiven(/*before=*/false);
  }
  bool HasDefaultValue() const override {
    const DelayFork delay;
    return IsDefault(flag->Read());
  }
  std::optional<Value> ParseAsFlag(std::string_view text) const override {
    const DelayFork delay;
    return flag->Parse(text);
  }

 private:
  bool is_bare_text() const { return entry_.type.item->is_bare_text; }
  bool IsDefault(const Value& value) const {
    return SameValue(value, default_);
  }

  LayerPtr DefaultLayer() const {
    return entry_.MakeLayer({kFromDefault, {}, handle_.site}, Value(default_));
  }

  // Only Abseil can tell its parser's writes from later ones. Start-up does not
  // ask about a flag that has its default, because asking is slow.
  bool WasGiven(bool before) const {
    const DelayFork delay;
    if (flag->library().is_abseil) return flag->given();
    if (trials.load() != 0) return before;
    if (!entry_.has_started()) return flag->given();
    if (!HasDefaultValue()) has_differed_ = true;
    return before || (!has_differed_ && flag->given());
  }

  absl::Status CheckBareText(const Value& value) const;
  void WriteWinner();

  const std::string file_;
  const std::optional<std::string> help_;
  const Handle handle_;
  mutable Entry entry_;
  const Value default_;
  const bool is_secret_;
  const bool is_reloadable_;
  mutable std::atomic<bool> has_differed_{false};  // From its default.
  Subscription writer_;
};

// A parser may well refuse the text of its default, such as "" for "unset".
absl::Status AdoptedFlag::CheckBareText(const Value& value) const {
  if (flag->IsSaved(value) || IsDefault(value)) return absl::OkStatus();
  const DelayFork delay;
  absl::Status status = flag->Check(value.text);
  const bool has_reason = !status.message().empty() && !entry_.secret();
  return status.ok() || has_reason
             ? status
             : InvalidArgument("the flag's parser refuses it");
}

void AdoptedFlag::Follow(State& state) const {
  const uint32_t trials_before = trials.load();
  if (state.last_seen == nullptr || state.retired || trials_before % 2 == 1)
    return;
  const DelayFork delay;
  const bool was_given = state.last_seen->given;
  const bool given = WasGiven(was_given);
  if (given == was_given && SameValue(flag->Read(), state.last_seen->value))
    return;
  const Value value = flag->Save();
  const bool is_default = flag->is_default();
  if (trials.load() != trials_before) return;

  state.last_seen = MakeLastSeen(value, value, given);
  const bool is_parsed = given && !was_given;
  const auto put = [&](const OriginKind& kind) {
    state.layers.Put(entry_.MakeLayer(
        {kind, is_parsed ? Cat("--", entry_.name) : flag->library().setter},
        Value(value)));
  };
  const auto differs = [&] {
    return !state.top()->error.ok() || !SameValue(state.top()->value, value);
  };

  // A FlagSaver may have put back the value of a lower layer.
  state.layers.Withdraw({kFromWriteOverLive});
  state.layers.Withdraw({kFromCode});
  if ((was_given && !given) || is_default) state.layers.Withdraw({kFromFlag});
  if (is_default && !SameValue(state.CurrentDefault()->value, value))
    put(kFromNewDefault);
  // Until start-up ends, such a flag has not been given the other sources.
  if (is_default && !entry_.has_started()) return;
  if (is_parsed || differs()) put(is_parsed ? kFromFlag : kFromCode);

  // The program reads the flag, so that is the option's value, even over a live
  // or a frozen one. The next commit to the option writes the flag, and ends
  // this layer.
  if (differs()) put(kFromWriteOverLive);
  if (state.frozen != nullptr) state.frozen = state.top();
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

  const Value& value = is_bare_text() && !flag->IsSaved(winner->value) &&
                               IsDefault(winner->value)
                           ? default_
                           : winner->value;
  bool written = true;
  const absl::Cleanup resume_following = [&] {
    // If the parser has changed its mind, the next Follow finds the difference.
    const auto seen = MakeLastSeen(
        is_bare_text() && written ? flag->Read() : value, value, flag->given());
    CommitForReader(entry_, variables,
                    [&](State& state) { state.last_seen = seen; });
  };
  written = flag->Write(value, entry_.secret());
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
      const FlagLibrary& library = flag->flag->library();
      if (other
              ? other->adoption && &other->adoption->flag->library() == &library
              : !IsBuiltinName(entry.name))
        continue;
      errors.Add(About(Cat("cannot adopt the ", library.noun, " ", entry.name,
                           " in ", ToString(entry.handle.site)),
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

bool MayCallFlagLibrary() {
  return !FlagLibraryScope::IsOnThisThread() && !CommitLock::HeldByThisThread();
}

// Fills in what the given spec leaves to the adoption.
static absl::Status CompleteSpec(const Entry& entry, Arguments& given) {
  Metadata& spec = given.EditSpec();
  Limits& limits = given.EditLimits();
  const Metadata& old = entry.spec();
  if (spec.merge) return InvalidArgument("an adopted flag cannot have .merge");
  if (spec.mutability == Mutability::kScoped) spec.mutability = old.mutability;
  if (spec.mutability == Mutability::kProcess &&
      !MayBeReloadable(*entry.adoption->flag))
    return InvalidArgument(
        "the program reads this string with no lock, so it cannot be kProcess");
  if (entry.has_started() || entry.adoption->has_own_spec)
    return FailedPrecondition("call SetSpec once, before start-up ends");
  spec.secret |= old.secret;
  spec.hidden |= old.hidden;
  if (entry.type.item->is_bare_text) {
    if (!limits.choices.empty())
      return InvalidArgument("only its own parser can have choices");
    limits.check =
        MakeCheck([&own = entry.limits(), users = limits](const Value& value) {
          const absl::Status status = RunCheck(own, value);
          return status.ok() && users.check ? RunCheck(users, value) : status;
        });
  }
  Domain domain = {&entry.type, entry.name, &limits};
  domain.spec = &spec;
  absl::Status status = CheckSpec(domain);
  status.Update(CompleteBounds(domain, limits));
  return status;
}

absl::Status SetSpecOfAdopted(Entry& entry, const Type& type,
                              Arguments& given) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (entry.adoption == nullptr) {
    status.Update(FailedPrecondition(
        "it is no adopted flag; give the spec to its definition"));
  } else if (const Type& own = entry.type.item->is_bare_text
                                   ? kType<std::string>
                                   : entry.type;
             !SameType(own, type)) {
    status.Update(InvalidArgument(
        Cat("its type is ", TypeName(own), ", not ", TypeName(type))));
  }
  if (status.ok()) status = CompleteSpec(entry, given);
  if (!status.ok()) return About(entry.name, status);

  // Start-up checks the variable and what the flag's own parser has set.
  Initialize(entry);
  const Metadata& spec = *given.spec;
  Domain domain = entry.domain();
  domain.spec = &spec;
  domain.limits = given.limits;
  domain.secret |= spec.secret;
  const State state = entry.CopyState();
  std::vector<LayerPtr> layers = state.layers.ToVector();
  EraseIf(layers,
          [](const LayerPtr& layer) { return !layer->origin.kind.named; });
  if (!spec.required) layers.push_back(state.CurrentDefault());
  for (const LayerPtr& layer : layers) {
    status.Update(ValidateFrom(domain, Input::Of(layer->value), layer->origin,
                               UserCheck::kRun)
                      .status());
  }
  if (!spec.aliases.empty()) EvaluateOtherNames();
  {
    const MutexLock lock(registry_mutex);
    status.Update(CheckAliasesLocked(domain));
    if (!status.ok()) return status;
    entry.ReplaceSpec(given);
    entry.adoption->has_own_spec = true;
    AssignNamesLocked(entry, &entry);
    ++fingerprint_version;
  }
  ForgetEnvironment({&entry});
  NoteVariablesIfSecret(entry);
  return status;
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
      seen = MakeLastSeen(seen->value, value, seen->given);
    }
    return draft.Put(draft.entry->MakeLayer(Origin(origin), std::move(value)),
                     0, /*unchanged=*/true);
  });
}

KNOBS_INTERNAL_END

#include "admin/live_values.h"

#include <map>
#include <utility>

#include "absl/time/clock.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "report/replace_files.h"

KNOBS_INTERNAL_BEGIN
namespace {

Provided PartialCall(const std::string& actor) {
  Provided provided = {kAdminProvider, Rank::kLive, {}, actor};
  provided.partial = true;
  return provided;
}

// Returns the call that makes an entry's edits.
Provided CallFor(const HistoryEntry& entry) {
  Provided provided = PartialCall(entry.actor);
  for (const SettingsEdit& edit : entry.edits) {
    if (edit.after.empty()) {
      provided.removed.push_back(edit.name);
    } else {
      provided.values.emplace_back(edit.name, *edit.after.back().text);
    }
  }
  return provided;
}

// A call has one actor, but it may have brought back values that others set.
// This gives those again in their own names, which changes no value.
void RestoreActors(const Provided& call, const LiveState& state) {
  std::map<std::string, KeysAndTexts> by_actor;
  for (const auto& [name, text] : call.values)
    by_actor[state.values.at(name).back().actor].emplace_back(name, text);
  by_actor.erase(call.actor);
  for (auto& [actor, values] : by_actor) {
    Provided again = PartialCall(actor);
    again.values = std::move(values);
    again.retry = call.retry;
    Config::Global().Provide(again).IgnoreError();
  }
}

}  // namespace

void HideSecrets(std::vector<HistoryEntry>& history) {
  std::map<std::string, bool> is_secret;
  for (HistoryEntry& entry : history) {
    for (SettingsEdit& edit : entry.edits) {
      const auto [known, is_new] = is_secret.emplace(edit.name, false);
      if (is_new) {
        const absl::StatusOr<AnyOption> option =
            Config::Global().Find(edit.name);
        known->second = option.ok() && option->Info().secret;
      }
      if (!known->second) continue;
      for (Setting& setting : edit.before) setting.text.reset();
      for (Setting& setting : edit.after) setting.text.reset();
    }
  }
}

absl::Status LiveValues::Load() {
  absl::StatusOr<LiveState> state = LiveState();
  if (!file_.empty()) {
    if (IsStream(file_)) return InvalidArgument("it is a pipe or a device");
    absl::StatusOr<std::string> text = ReadFile(file_, kMaxFileBytes);
    if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
    if (text.ok()) state = DecodeLiveState(saved_ = *std::move(text));
    if (!state.ok()) return state.status();
    RemoveLeftovers(file_);
  }
  state->Expire(absl::Now());

  Provided whole = {kAdminProvider, Rank::kLive, {}, "the state file"};
  whole.keep_place = true;
  std::map<std::string, Settings> values;  // An option may have been renamed.
  for (auto& [name, settings] : state->values) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
    if (!option.ok()) return option.status();
    if (absl::Status status = CheckWritable(option->Info()); !status.ok())
      return status;
    whole.values.emplace_back(option->name(), *settings.back().text);
    values.emplace(option->name(), std::move(settings));
  }
  state->values = std::move(values);
  if (const auto outcome = Config::Global().Provide(whole); !outcome.ok())
    return outcome.status();
  RestoreActors(whole, *state);
  Config::Global().SetProviderError(kAdminProvider, {}).IgnoreError();
  Publish(*std::move(state));
  return absl::OkStatus();
}

// The file is written before the values change, so the program never runs on a
// value that a restart would lose.
absl::StatusOr<LiveValues::Changed> LiveValues::Change(
    const std::function<absl::Status(LiveState&)>& edit, bool dry_run) {
  LiveState next = *state();
  if (absl::Status status = edit(next); !status.ok()) return status;
  const HistoryEntry entry = next.history.back();
  const Provided call = CallFor(entry);
  for (const auto& [name, text] : call.values) {
    if (absl::Status status = CheckWritable(name); !status.ok()) return status;
  }
  absl::StatusOr<Outcome> outcome = Config::Global().PreviewProvide(call);
  if (!outcome.ok()) return outcome.status();
  if (dry_run) return Changed{*std::move(outcome), entry};

  const absl::Status saved = Save(next);
  outcome = saved.ok() ? Config::Global().Provide(call) : saved;
  if (!outcome.ok()) {
    LiveState before = *state();
    const absl::Status put_back = Save(before);
    if (saved.ok() && !put_back.ok())
      Warn(Cat("a change that was refused is still stored: ",
               put_back.message()));
    return outcome.status();
  }
  RestoreActors(call, next);
  Publish(std::move(next));
  return Changed{*std::move(outcome), entry};
}

void LiveValues::Expire() {
  LiveState next = *state();
  for (absl::Time due; (due = next.NextExpiry()) <= absl::Now();) {
    next.Expire(due);
    // If a rule refuses this, the source has that error until it no longer
    // does.
    Provided call = CallFor(next.history.back());
    call.retry = true;
    Config::Global().Provide(call).IgnoreError();
    RestoreActors(call, next);
    Publish(next);
    Save(next).IgnoreError();  // The next process would expire it too.
  }
}

std::shared_ptr<const LiveState> LiveValues::state() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return state_;
}

absl::Status LiveValues::CheckWritable(const OptionInfo& info) const {
  const char* why = info.secret ? "it is a secret"
                    : info.mutability == Mutability::kStartup
                        ? "it needs a restart"
                    : !writable_.empty() && writable_.count(info.name) == 0
                        ? "the program does not list it as writable"
                        : nullptr;
  if (why == nullptr) return absl::OkStatus();
  return Error(absl::StatusCode::kPermissionDenied,
               Cat(info.name, " cannot be changed: ", why));
}

absl::Status LiveValues::CheckWritable(const std::string& name) const {
  const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
  return option.ok() ? CheckWritable(option->Info()) : option.status();
}

// The limit on the text holds without a file too, and so bounds the memory.
absl::Status LiveValues::Save(LiveState& state) {
  HideSecrets(state.history);
  std::string text = EncodeLiveState(state);
  while (text.size() > kMaxFileBytes / 4 && state.history.size() > 1) {
    const auto half = static_cast<std::ptrdiff_t>(state.history.size() / 2);
    state.history.erase(state.history.begin(), state.history.begin() + half);
    text = EncodeLiveState(state);
  }
  if (text.size() > kMaxFileBytes)
    return About("the live values", TooLarge(kMaxFileBytes));
  if (file_.empty()) return absl::OkStatus();

  const absl::StatusOr<std::string> stored = ReadFile(file_, kMaxFileBytes);
  if (stored.ok() ? *stored != saved_ : !absl::IsNotFound(stored.status())) {
    return FailedPrecondition(Cat(
        "something else has changed the state file ", Printable(file_.string()),
        "; restart to read it, or remove it to have it written anew"));
  }
  const absl::Status status =
      ReplaceFiles(file_.parent_path(), {{file_.filename(), text}}, 0600);
  // After an error, the file may have either text.
  saved_ = status.ok() ? std::move(text)
                       : ReadFile(file_, kMaxFileBytes).value_or("");
  return status.ok()
             ? status
             : Error(absl::StatusCode::kInternal, ToStd(status.message()));
}

void LiveValues::Publish(LiveState state) {
  auto shared = std::make_shared<const LiveState>(std::move(state));
  const std::lock_guard<std::mutex> lock(mutex_);
  state_.swap(shared);
}

KNOBS_INTERNAL_END

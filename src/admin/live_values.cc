#include "admin/live_values.h"

#include <map>
#include <utility>

#include "absl/time/clock.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "base/warnings.h"
#include "report/replace_files.h"

KNOBS_INTERNAL_BEGIN
namespace {

Provided PartialCall(const std::string& actor) {
  Provided provided = {kAdminProvider, Rank::kLive, {}, actor};
  provided.partial = true;
  return provided;
}

void AddValues(const std::string& name, const Settings& settings,
               Provided& call) {
  if (settings.empty()) call.removed.push_back(name);
  for (std::string& text : TextsInForce(name, settings))
    call.values.emplace_back(name, std::move(text));
}

// Returns the call that makes an entry's edits.
Provided CallFor(const HistoryEntry& entry) {
  Provided call = PartialCall(entry.actor);
  for (const SettingsEdit& edit : entry.edits)
    AddValues(edit.name, edit.after, call);
  return call;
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
    Config::Global().Provide(again).IgnoreError();
  }
}

std::set<absl::Time> TimesDue(const LiveState& state, absl::Time now) {
  std::set<absl::Time> times = state.ExpiryTimes();
  times.erase(times.upper_bound(now), times.end());
  return times;
}

}  // namespace

absl::Status LiveValues::Load() {
  absl::StatusOr<LiveState> stored = LiveState();
  if (!file_.empty()) {
    if (IsStream(file_)) return InvalidArgument("it is a pipe or a device");
    absl::StatusOr<std::string> text = ReadFile(file_, kMaxFileBytes);
    if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
    if (text.ok()) stored = DecodeLiveState(saved_ = *std::move(text));
    if (!stored.ok()) return stored.status();
    RemoveLeftovers(file_);
  }
  const bool had_secrets = stored->FollowDefinitions();
  const absl::Time now = absl::Now();
  LiveState state = *stored;
  for (const absl::Time due : TimesDue(state, now)) state.Expire({due});
  // The last process may have been refused an expiry, and this one is then too.
  if (absl::Status status = ProvideWhole(state); !status.ok()) {
    state = *std::move(stored);
    if (TimesDue(state, now).empty() || !ProvideWhole(state).ok())
      return status;
  }
  if (had_secrets) WarnUnlessOk(Save(state));
  Publish(std::move(state));
  Expire(now);
  return absl::OkStatus();
}

absl::Status LiveValues::ProvideWhole(const LiveState& state) const {
  Provided whole = {kAdminProvider, Rank::kLive, {}, "the state file"};
  whole.keep_place = true;
  for (const auto& [name, settings] : state.values) {
    if (absl::Status status = CheckWritable(name); !status.ok()) return status;
    AddValues(name, settings, whole);
  }
  const absl::StatusOr<Outcome> outcome = Config::Global().Provide(whole);
  if (outcome.ok()) RestoreActors(whole, state);
  return outcome.status();
}

// The file is written before the values change, so the program never runs on a
// value that a restart would lose.
absl::StatusOr<LiveValues::Changed> LiveValues::Change(
    const std::function<absl::Status(LiveState&)>& edit, bool dry_run) {
  LiveState next = *state();
  if (absl::Status status = edit(next); !status.ok()) return status;
  const Provided call = CallFor(next.history.back());
  for (const auto& [name, text] : call.values) {
    if (absl::Status status = CheckWritable(name); !status.ok()) return status;
  }
  absl::StatusOr<Outcome> outcome = Config::Global().PreviewProvide(call);
  if (!outcome.ok()) return outcome.status();
  if (dry_run) return Changed{*std::move(outcome), std::move(next)};

  const absl::Status saved = Save(next);
  if (saved.ok() && !next.ExpiryTimes().empty()) will_expire_ = true;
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
  Publish(next);
  return Changed{*std::move(outcome), std::move(next)};
}

// Each time is tried alone, so that one refusal holds up no other, and then all
// together, for values that a rule lets go only together.
void LiveValues::Expire(absl::Time now) {
  absl::Status error;
  const auto attempt = [&](const std::set<absl::Time>& times) {
    LiveState next = *state();
    next.Expire(times);
    const Provided call = CallFor(next.history.back());
    error = Config::Global().PreviewProvide(call).status();
    // The file may lag behind, since the next process would expire these too.
    if (error.ok()) Save(next).IgnoreError();
    if (error.ok()) error = Config::Global().Provide(call).status();
    if (!error.ok()) {
      std::vector<std::string> names;
      for (const SettingsEdit& edit : next.history.back().edits)
        names.push_back(edit.name);
      error =
          About(Cat("the expiry of ", Join(names, ", "), " is refused"), error);
      LiveState before = *state();
      Save(before).IgnoreError();
      return false;
    }
    RestoreActors(call, next);
    Publish(std::move(next));
    return true;
  };
  for (bool progress = true; progress;) {
    const std::set<absl::Time> due = TimesDue(*state(), now);
    progress = false;
    for (const absl::Time time : due) progress |= attempt({time});
    if (!progress && due.size() > 1) progress = attempt(due);
    if (due.empty()) error = absl::OkStatus();
  }
  Config::Global().SetProviderError(kAdminProvider, error).IgnoreError();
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
  state.FollowDefinitions();
  std::string text = EncodeLiveState(state);
  while (text.size() > kMaxFileBytes / 4 && state.history.size() > 1) {
    const auto half = static_cast<std::ptrdiff_t>(state.history.size() / 2);
    state.history.erase(state.history.begin(), state.history.begin() + half);
    text = EncodeLiveState(state);
  }
  if (text.size() > kMaxFileBytes)
    return About("the live values", TooLarge(kMaxFileBytes));
  if (file_.empty() || text == saved_) return absl::OkStatus();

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
  will_expire_ = !state.ExpiryTimes().empty();
  auto shared = std::make_shared<const LiveState>(std::move(state));
  const std::lock_guard<std::mutex> lock(mutex_);
  state_.swap(shared);
}

KNOBS_INTERNAL_END

// The registry: options by name, transactions, rules and presets.
//
//   knobs::Config& config = knobs::Config::Global();
//   absl::Status status = config.UpdateFromText("app_threads", "8");
//   absl::StatusOr<int> threads = config.Read<int>("app_threads");
//
// Errors are NotFound for a name, InvalidArgument for a value or type,
// AlreadyExists for a definition, and FailedPrecondition for a change that is
// not allowed now. A check's or rule's error keeps its own code. A failed call
// changes nothing.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/env_policy.h"   // IWYU pragma: export
#include "knobs/info.h"         // IWYU pragma: export
#include "knobs/option.h"       // IWYU pragma: export
#include "knobs/outcome.h"      // IWYU pragma: export
#include "knobs/preset.h"       // IWYU pragma: export
#include "knobs/provided.h"     // IWYU pragma: export
#include "knobs/transaction.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// Every member is thread-safe. Wherever a name is taken, an alias works too.
class Config {
 public:
  static Config& Global();

  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;

  // Defines an option at run time. The pointer is valid for ever.
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  absl::StatusOr<Option<T>*> Define(
      std::string_view name, const V& default_value, std::string_view help,
      const Spec<T>& spec = {},
      internal::CallSite site = internal::CallSite::Here()) {
    auto definition = std::make_unique<internal::Definition>();
    internal::Value given;
    internal::Arguments out = {definition.get(), &given};
    internal::FillDefinition<T>(out, default_value, help, spec);
    auto option = std::make_unique<Option<T>>(site);
    absl::Status status = internal::RegisterAtRunTime(
        internal::Access::Rep(*option), name, std::move(definition), given);
    if (!status.ok()) return status;
    return option.release();
  }

  // The value on this thread. `T` must be the option's own type.
  template <typename T>
  absl::StatusOr<T> Read(std::string_view name) const {
    const absl::StatusOr<internal::Entry*> entry =
        FindReadable(name, &internal::kType<T>);
    if (!entry.ok()) return entry.status();
    return internal::Read<T>(**entry, internal::Overrides::kUse);
  }
  absl::StatusOr<std::string> ReadText(std::string_view name) const;

  // Option::Set and Option::Reset by name. `Update` does not read a string as a
  // bool, number or list; `UpdateFromText` does.
  template <typename V>
  absl::Status Update(std::string_view name, const V& value,
                      internal::CallSite site = internal::CallSite::Here()) {
    return UpdateFrom(name, internal::Input::Of(internal::Encode(value)), site);
  }
  absl::Status UpdateFromText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here());
  absl::Status Reset(std::string_view name);

  // Every option, ordered by name.
  std::vector<OptionInfo> List() const;

  // Why the option has its value on this thread.
  absl::StatusOr<Explanation> Explain(std::string_view name) const;

  // Reads every option's variable again. The call is refused if a bad variable
  // would win.
  absl::Status ReloadEnv();

  // Replaces the last policy. Call this first in main. Options that have read
  // a variable already read their new one as in ReloadEnv, and if that is
  // refused the old policy stays. The others read theirs when they are first
  // used.
  absl::Status SetEnvPolicy(EnvPolicy policy);

  // Reports every bad variable, hidden ones too, and then every broken rule.
  // Call it after your own absl::ParseCommandLine and after loading a plugin.
  absl::Status Validate();

  // Makes all of the changes, or none.
  absl::Status Commit(const Transaction& transaction);

  // Returns what Commit would change now, or its error, and changes nothing.
  // Checks and rules do run.
  absl::StatusOr<Outcome> Preview(const Transaction& transaction) const;

  // Calls `listener` for each later commit that changes a process-wide value,
  // in the order of the commits, until the subscription ends. Its calls never
  // overlap, and none is merged with another.
  Subscription OnCommit(
      std::function<void(const std::vector<Change>&)> listener);

  // Adds a rule across process-wide values, checked now and on every change
  // until the subscription ends. Read the values from `proposed`. A rule cannot
  // change options, and other writers wait while it runs.
  absl::StatusOr<Subscription> AddRule(
      std::string_view name,
      std::function<absl::Status(const Values& proposed)> rule);

  // Returns every value on this thread at one instant, so it never shows half
  // of a commit.
  Values Snapshot() const;

  // A preset's values are checked when it is applied, all or nothing. Among
  // presets, the one applied last wins.
  absl::Status DefinePreset(std::string_view name, Preset preset);
  absl::Status ApplyPreset(std::string_view name);

  // Replaces what this provider gave before, all or nothing; with no values, it
  // gives nothing. Its first call fixes its place among the sources of its
  // rank. A kStartup option that has been read keeps its value, and is named in
  // `needs_restart`.
  absl::StatusOr<Outcome> Provide(const Provided& provided);

 private:
  Config() = default;

  // Returns an option that this thread can read without a fatal error. With a
  // null `type`, any type will do.
  static absl::StatusOr<internal::Entry*> FindReadable(
      std::string_view name, const internal::Type* type);
  static absl::Status UpdateFrom(std::string_view name, internal::Input input,
                                 internal::CallSite site);
};

KNOBS_INTERNAL_END_PUBLIC

// The registry: options by name, transactions, rules and sources.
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

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/any_option.h"   // IWYU pragma: export
#include "knobs/dynamic.h"      // IWYU pragma: export
#include "knobs/info.h"         // IWYU pragma: export
#include "knobs/option.h"       // IWYU pragma: export
#include "knobs/source.h"       // IWYU pragma: export
#include "knobs/transaction.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// Every member is thread-safe. Wherever a name is taken, an alias works too.
class Config {
 public:
  static Config& Global();

  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;

  // Defines an option at run time. The pointer is valid for ever. The
  // default and the bounds are plain values, and follow no other option.
  //
  //   auto steps = config.Define<int>("app_steps", 100, "Steps.", {.min = 1});
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  absl::StatusOr<Option<T>*> Define(
      std::string_view name, const V& default_value, std::string_view help,
      const Spec<T>& spec,
      internal::CallSite site = internal::CallSite::Here()) {
    internal::Arguments arguments;
    internal::CopySpec(spec, arguments);
    internal::Fill<T>(arguments, default_value, "", nullptr);
    arguments.help = help;
    return Register<T>(name, arguments, site);
  }
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  absl::StatusOr<Option<T>*> Define(
      std::string_view name, const V& default_value, std::string_view help,
      std::nullptr_t no_spec = {},
      internal::CallSite site = internal::CallSite::Here()) {
    internal::Arguments arguments;
    internal::Fill<T>(arguments, default_value, "", no_spec);
    arguments.help = help;
    return Register<T>(name, arguments, site);
  }

  // Gives an adopted flag a spec. Call this once for the flag, before parsing.
  // `T` is the flag's type, or std::string for a type of your own. The flag
  // keeps its variable unless the spec has `.env`, and stays as reloadable as
  // it was unless that has kProcess or kStartup.
  //
  //   config.SetSpec<int32_t>("port", {.min = 1, .max = 65535});
  template <typename T>
  absl::Status SetSpec(std::string_view name, const Spec<T>& spec) {
    internal::Arguments erased;
    internal::CopySpec(spec, erased);
    return SetErasedSpec(name, internal::kType<T>, erased);
  }

  // Returns a handle for an option of any type, or for an adopted flag.
  //
  //   absl::StatusOr<knobs::AnyOption> threads = config.Find("app_threads");
  absl::StatusOr<AnyOption> Find(std::string_view name) const;

  // The value on this thread. `T` must be the option's own type.
  template <typename T>
  absl::StatusOr<T> Read(std::string_view name) const {
    const absl::StatusOr<internal::Entry*> entry =
        FindReadable(name, &internal::kType<T>);
    if (!entry.ok()) return entry.status();
    return internal::ReadAs<T>(**entry, internal::Overrides::kUse);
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
  //
  //   std::cout << config.Explain("app_threads")->ToString();
  absl::StatusOr<Explanation> Explain(std::string_view name) const;

  // The same for every option at one instant, ordered by name.
  std::vector<Explanation> ExplainAll() const;

  // Returns a map of this thread's values at one instant, without the secrets.
  // Fails on a value from a bad variable.
  absl::StatusOr<Dynamic> Dump() const;

  // knobs::Fingerprint, or with a tag FingerprintOf, but a bad variable is an
  // error here, and so is a tag that no option has.
  absl::StatusOr<uint64_t> ReadFingerprint(std::string_view tag = {}) const;

  // The status of each named source, lowest rank first.
  std::vector<SourceInfo> Sources() const;

  // The changes of kStartup options that are held back until a restart, because
  // the program has read the old values. Ordered by name.
  //
  //   if (!config.NeedsRestart().empty()) RestartSoon();
  std::vector<Change> NeedsRestart() const;

  // Reads every option's variable again. The call is refused if a bad variable
  // would win.
  absl::Status ReloadEnv();

  // Replaces the last policy. Call this first in main. Options that have read
  // a variable already read their new one as in ReloadEnv, and if that is
  // refused the old policy stays. The others read theirs when they are first
  // used.
  //
  //   config.SetEnvPolicy({.prefix = "APP_"});  // --verbose reads APP_VERBOSE.
  absl::Status SetEnvPolicy(EnvPolicy policy);

  // Ends start-up after a parser that is not knobs', or after loading a plugin.
  // Reports every bad value, hidden ones too, each required option that has no
  // value, and then every broken rule. It exits if --knobs_check was given.
  absl::Status Validate();

  // Makes all of the changes, or none.
  //
  //   config.Commit(knobs::Transaction().Set(app_low, 10).Set(app_high, 20));
  absl::Status Commit(const Transaction& transaction);

  // Returns what Commit would change now, or its error, and changes nothing.
  // Checks and rules do run.
  absl::StatusOr<Outcome> Preview(const Transaction& transaction) const;

  // Calls `listener` for each later commit that changes a process-wide value,
  // in the order of the commits, until the subscription ends. Its calls never
  // overlap, and none is merged with another.
  //
  //   knobs::Subscription audit = config.OnCommit(&LogChanges);
  Subscription OnCommit(
      std::function<void(const std::vector<Change>&)> listener);

  // Adds a rule across process-wide values, checked now and on every change
  // until the subscription ends. Read the values from `proposed`. A rule cannot
  // change options, and other writers wait while it runs. It is also run on the
  // values that a restart would give.
  //
  //   auto rule = config.AddRule("order", [](const knobs::Values& proposed) {
  //     return proposed.Get(app_low) <= proposed.Get(app_high)
  //                ? absl::OkStatus()
  //                : absl::InvalidArgumentError("low is above high");
  //   });
  absl::StatusOr<Subscription> AddRule(
      std::string_view name,
      std::function<absl::Status(const Values& proposed)> rule);

  // Returns every value on this thread at one instant, so it never shows half
  // of a commit.
  Values Snapshot() const;

  // A preset's values are checked when it is applied, all or nothing. Among
  // presets, the one applied last wins.
  //
  //   config.DefinePreset("quick", {"A smoke test.", {{"app_steps", "10"}}});
  absl::Status DefinePreset(std::string_view name, Preset preset);
  absl::Status ApplyPreset(std::string_view name);

  // Replaces what this provider gave before, all or nothing. A call that has no
  // values, and is not `.partial`, withdraws the provider. Until then it keeps
  // its place among the sources of its rank. A kStartup option that has been
  // read keeps its value, and is named in `needs_restart`.
  //
  //   config.Provide({.name = "admin", .rank = knobs::Rank::kLive,
  //                   .values = {{"app_qps", "50"}}, .actor = user});
  absl::StatusOr<Outcome> Provide(const Provided& provided);

  // Returns what Provide would change now, or its error, and changes nothing.
  absl::StatusOr<Outcome> PreviewProvide(const Provided& provided) const;

  // Makes Sources show that a provider cannot reach its store, until a call
  // with an OK status. The provider's values stay. It must exist, if only by an
  // empty `.partial` call.
  absl::Status SetProviderError(std::string_view name, absl::Status error);

 private:
  Config() = default;

  template <typename T>
  static absl::StatusOr<Option<T>*> Register(std::string_view name,
                                             internal::Arguments& arguments,
                                             internal::CallSite site) {
    auto option = std::make_unique<Option<T>>(site);
    absl::Status status = internal::RegisterAtRunTime(
        internal::Access::Rep(*option), name, arguments);
    if (!status.ok()) return status;
    return option.release();
  }

  // Returns an option that this thread can read without a fatal error. With a
  // null `type`, any type will do.
  static absl::StatusOr<internal::Entry*> FindReadable(
      std::string_view name, const internal::Type* type);
  static absl::Status SetErasedSpec(std::string_view name,
                                    const internal::Type& type,
                                    internal::Arguments& spec);

  static absl::Status UpdateFrom(std::string_view name, internal::Input input,
                                 internal::CallSite site);
};

KNOBS_INTERNAL_END_PUBLIC

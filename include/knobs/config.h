// The registry: options by name, transactions, rules and presets.
//
// Errors are NotFound for a name, InvalidArgument for a value or type,
// AlreadyExists for a definition, and FailedPrecondition for a change that is
// not allowed now. A check's or rule's error keeps its own code. A failed call
// changes nothing.

#ifndef KNOBS_CONFIG_H_
#define KNOBS_CONFIG_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/info.h"  // IWYU pragma: export
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/description.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/read.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"
#include "knobs/option.h"       // IWYU pragma: export
#include "knobs/transaction.h"  // IWYU pragma: export

namespace knobs {

// A named set of values, ranked just above the defaults.
struct Preset {
  std::string help{};
  std::vector<std::pair<std::string, std::string>> values{};  // Name, text.
};

// Every member is thread-safe. Wherever a name is taken, an alias works too.
class Config {
 public:
  static Config& Global();

  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;

  // Defines an option at run time. The pointer is valid for ever.
  template <typename T, internal::RightKindFor<T> V = T>
  absl::StatusOr<Option<T>*> Define(
      std::string_view name, const V& default_value, std::string_view help,
      const Spec<T>& spec = {},
      internal::CallSite site = internal::CallSite::Here()) {
    internal::Description description;
    internal::Describe<T>(description, default_value, help, spec);
    auto option =
        std::make_unique<Option<T>>(internal::Definition{.site = site});
    absl::Status status =
        Adopt(name, std::move(description), internal::Access::Rep(*option));
    if (!status.ok()) return status;
    return option.release();
  }

  // The value on this thread. `T` must be the option's own type.
  template <typename T>
  absl::StatusOr<T> Read(std::string_view name) const {
    const absl::StatusOr<internal::Entry*> entry =
        Open(name, internal::kType<T>);
    if (!entry.ok()) return entry.status();
    return internal::ReadEntry<T>(**entry, internal::Reach::kThread);
  }
  absl::StatusOr<std::string> ReadText(std::string_view name) const;

  // Option::Set and Option::Reset by name. `Update` does not read a string as a
  // bool, number or list; `UpdateFromText` does.
  template <typename V>
  absl::Status Update(std::string_view name, const V& value,
                      internal::CallSite site = internal::CallSite::Here()) {
    return UpdateValue(name, internal::Encode(value), site);
  }
  absl::Status UpdateFromText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here());
  absl::Status Reset(std::string_view name);

  // Every option, ordered by name.
  std::vector<OptionInfo> List() const;

  // Why the option has its value on this thread.
  absl::StatusOr<Explanation> Explain(std::string_view name) const;

  // Reads every option's variable again. Refused if a bad one would win.
  absl::Status ReloadEnv();

  // Reports every bad variable, hidden ones too, and then every broken rule.
  // Call it after your own absl::ParseCommandLine and after loading a plugin.
  absl::Status Validate();

  // Makes all of the changes, or none.
  absl::Status Commit(const Transaction& transaction);

  // Adds a rule across process-wide values, checked now and on every change
  // until the subscription ends. Read the values from `proposed`. A rule runs
  // under the registry's lock and cannot change options.
  absl::StatusOr<Subscription> AddRule(
      std::string_view name,
      std::function<absl::Status(const Values& proposed)> rule);

  // Every value on this thread at one instant, never half of a commit.
  Values Snapshot() const;

  // A preset's values are checked when it is applied, all or nothing. Among
  // presets, the one applied last wins.
  absl::Status DefinePreset(std::string_view name, Preset preset);
  absl::Status ApplyPreset(std::string_view name);

 private:
  Config() = default;

  static absl::Status Adopt(std::string_view name,
                            internal::Description description,
                            const internal::Handle& handle);
  static absl::StatusOr<internal::Entry*> Open(std::string_view name,
                                               const internal::Type& type);
  static absl::Status UpdateValue(std::string_view name,
                                  const internal::Value& value,
                                  internal::CallSite site);
};

}  // namespace knobs

#endif  // KNOBS_CONFIG_H_

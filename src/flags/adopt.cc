#include "flags/adopt.h"

#include <algorithm>
#include <forward_list>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/locks.h"
#include "base/typos.h"
#include "core/lookup.h"
#include "core/naming.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The last comes first. Adopted flags point into these for ever.
std::forward_list<std::string>& Prefixes()
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static auto* const prefixes = new std::forward_list<std::string>;
  return *prefixes;
}

std::string_view KeepPrefix(const std::string& prefix) {
  const MutexLock lock(flags_mutex);
  return prefix.empty() ? std::string_view() : Prefixes().emplace_front(prefix);
}

bool Matches(const std::vector<std::string>& patterns, std::string_view name) {
  return absl::c_any_of(patterns, [&](std::string_view pattern) {
    return EndsWith(pattern, "*")
               ? StartsWith(name, pattern.substr(0, pattern.size() - 1))
               : name == pattern;
  });
}

// A misspelt name would leave a secret in plain sight, or a flag frozen.
absl::StatusOr<const ForeignFlag*> FindListed(const char* list,
                                              const std::string& name,
                                              const ForeignFlags& flags) {
  std::vector<std::string_view> names;
  for (const auto& flag : flags) {
    if (flag->name() == name) return flag.get();
    names.push_back(flag->name());
  }
  return NotFound(Cat(list, " has ", QuoteName(name),
                      ", which is none of the flags to adopt",
                      DidYouMean(name, names)));
}

absl::Status CheckOptions(const AdoptOptions& options,
                          const ForeignFlags& flags) {
  Errors errors;
  errors.Add(About("the prefix", CheckVariableName(options.env_prefix)));
  for (const std::string& name : options.secrets) {
    errors.Add(FindListed(".secrets", name, flags).status());
    const Entry* earlier = FindAdopted(name);
    if (earlier != nullptr && !earlier->secret())
      errors.Add(FailedPrecondition(
          Cat(name, " has been adopted already, and not as a secret")));
  }
  for (const std::string& name : options.reloadable) {
    if (name.empty() || EndsWith(name, "*")) continue;
    const absl::StatusOr<const ForeignFlag*> flag =
        FindListed(".reloadable", name, flags);
    errors.Add(flag.status());
    if (flag.ok() && !MayBeReloadable(**flag)) {
      errors.Add(InvalidArgument(
          Cat(name,
              " cannot be reloadable, because the program reads that string "
              "with no lock; make it an option")));
    }
  }
  return errors.ToStatus();
}

// A library tells -v from -V, but their variables would be one. The last name
// in byte order, which is the one in lower case, has that variable.
bool YieldsVariable(std::string_view name, const ForeignFlags& flags) {
  return HasCapital(name) && absl::c_any_of(flags, [&](const auto& other) {
           return other->name() > name && SameIgnoringCase(other->name(), name);
         });
}

}  // namespace

absl::Status AdoptFlags(ForeignFlags flags, const AdoptOptions& options) {
  EraseIf(flags, [&](const auto& flag) {
    return Matches(options.except, flag->name());
  });
  if (absl::Status status = CheckOptions(options, flags); !status.ok())
    return status;

  const std::string_view prefix = KeepPrefix(options.env_prefix);
  std::vector<FlagToAdopt> chosen;
  chosen.reserve(flags.size());
  for (const auto& flag : flags) {
    const std::string_view name = flag->name();
    const bool is_listed = options.reloadable.empty()
                               ? flag->library().is_abseil
                               : Matches(options.reloadable, name);
    chosen.push_back({nullptr, YieldsVariable(name, flags) ? "" : prefix,
                      absl::c_linear_search(options.secrets, name),
                      is_listed && MayBeReloadable(*flag)});
  }
  for (size_t i = 0; i < flags.size(); ++i)
    chosen[i].flag = std::move(flags[i]);
  EraseIf(chosen, [](const FlagToAdopt& one) {
    const Entry* earlier = FindAdopted(one.flag->name());
    return earlier &&
           &earlier->adoption->flag->library() == &one.flag->library();
  });
  return Adopt(std::move(chosen));
}

std::string_view LastAdoptedPrefix() {
  const MutexLock lock(flags_mutex);
  return Prefixes().empty() ? std::string_view() : Prefixes().front();
}

KNOBS_INTERNAL_END

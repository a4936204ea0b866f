// Makes options of the program's ABSL_FLAGs.

#include <map>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/loader.h"
#include "base/typos.h"
#include "core/adoption.h"
#include "core/lookup.h"
#include "core/variable_names.h"
#include "flags/bridge/program_flag.h"
#include "knobs/flags.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A misspelt name here would leave a secret in plain sight.
absl::Status CheckSecret(const std::string& name,
                         const std::vector<ProgramFlag>& flags) {
  std::vector<std::string_view> names;
  names.reserve(flags.size());
  for (const ProgramFlag& flag : flags) names.push_back(flag.name());
  if (!absl::c_linear_search(names, name)) {
    return NotFound(Cat("the secret ", QuoteName(name),
                        " is no ABSL_FLAG of the program",
                        DidYouMean(name, names)));
  }
  const Entry* earlier = FindAdopted(name);
  if (earlier == nullptr || earlier->secret()) return absl::OkStatus();
  return FailedPrecondition(
      Cat(name, " has been adopted already, and not as a secret"));
}

// Abseil tells -v from -V, but their variables would be one. The last name in
// byte order, which is the one in lower case, has that variable.
std::map<std::string, std::string_view> OwnersOfVariables(
    const std::vector<ProgramFlag>& flags) {
  std::map<std::string, std::string_view> owners;
  for (const ProgramFlag& flag : flags)
    owners[Upper(flag.name())] = flag.name();
  return owners;
}

absl::Status AdoptFlags(const AdoptOptions& options) {
  absl::Status status =
      About("the prefix", CheckVariableName(options.env_prefix));
  std::vector<ProgramFlag> flags = ProgramFlag::All();
  EraseIf(flags, [](const ProgramFlag& flag) { return flag.is_abseils_own(); });
  for (const std::string& name : options.secrets)
    status.Update(CheckSecret(name, flags));
  if (!status.ok()) return status;

  std::vector<FlagToAdopt> chosen;
  const auto owners = OwnersOfVariables(flags);
  for (const ProgramFlag& flag : flags) {
    if (FindAdopted(flag.name()) != nullptr) continue;
    KeepLoaded(&flag.handle());
    const std::string upper = Upper(flag.name());
    const bool has_variable =
        !options.env_prefix.empty() && owners.at(upper) == flag.name();
    Metadata spec;
    spec.env = has_variable ? options.env_prefix + upper : "";
    spec.secret = absl::c_linear_search(options.secrets, flag.name());
    spec.hidden = flag.help_is_stripped();
    chosen.push_back(
        {std::make_unique<ProgramFlag>(flag), flag.handle().Filename(),
         spec.hidden ? "" : flag.handle().Help(), std::move(spec)});
  }
  return Adopt(std::move(chosen));
}

}  // namespace
KNOBS_INTERNAL_END

absl::Status knobs::AdoptAbslFlags(const AdoptOptions& options) {
  return internal::AdoptFlags(options);
}

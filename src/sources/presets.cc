#include "sources/presets.h"

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "sources/values.h"

KNOBS_INTERNAL_BEGIN
namespace {

absl::StatusOr<Preset> FindPreset(std::string_view name) {
  const MutexLock lock(registry_mutex);
  const Presets& presets = GetRegistry().presets;
  const auto found = presets.find(name);
  if (found != presets.end()) return found->second;
  std::string known;
  for (const auto& [other, preset] : presets) {
    known += Cat(known.empty() ? "the presets are " : ", ", Printable(other));
  }
  return NotFound(Cat("unknown preset ", QuoteName(name), "; ",
                      known.empty() ? "none is defined" : known));
}

}  // namespace

absl::Status AddPreset(std::string_view name, Preset preset) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  if (name.empty()) return InvalidArgument("a preset needs a name");
  const MutexLock lock(registry_mutex);
  if (GetRegistry().presets.emplace(name, std::move(preset)).second)
    return status;
  return AlreadyExists(Cat("preset ", QuoteName(name), " is already defined"));
}

void ProposePreset(std::string_view name, Proposal& proposal) {
  const absl::StatusOr<Preset> preset = FindPreset(name);
  if (!preset.ok()) return proposal.Fail(preset.status());
  proposal.Replace({kFromPreset, std::string(name)});
  for (const auto& [option, text] : preset->values) {
    ProposeValue(option, Input::Text(text), {kFromPreset, std::string(name)},
                 proposal);
  }
}

KNOBS_INTERNAL_END

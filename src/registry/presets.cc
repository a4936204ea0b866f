#include "registry/presets.h"

#include <optional>
#include <string>
#include <utility>

#include "knobs/config.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "value/text.h"

namespace knobs {
namespace internal {
namespace {

absl::StatusOr<Preset> FindPreset(std::string_view name) {
  const RegistryLock lock;
  const Presets& presets = GetRegistry().presets;
  const auto found = presets.find(name);
  if (found != presets.end()) return found->second;
  std::string known;
  for (const auto& [other, preset] : presets) {
    known += Cat(known.empty() ? "the presets are " : ", ", Printable(other));
  }
  return absl::NotFoundError(Cat("unknown preset ", QuoteName(name), "; ",
                                 known.empty() ? "none is defined" : known));
}

}  // namespace

void ProposePreset(std::string_view name, Proposal& proposal) {
  const absl::StatusOr<Preset> preset = FindPreset(name);
  if (!preset.ok()) return proposal.Fail(preset.status());
  for (const auto& [option, text] : preset->values) {
    proposal.Give(option, Input::Text(text),
                  {Source::kPreset, std::string(name)});
  }
}

}  // namespace internal

absl::Status Config::DefinePreset(std::string_view name, Preset preset) {
  absl::Status allowed = internal::Hook::AllowWrite();
  if (!allowed.ok()) return allowed;
  if (name.empty()) return absl::InvalidArgumentError("a preset needs a name");
  const internal::RegistryLock lock;
  if (!internal::GetRegistry()
           .presets.emplace(name, std::move(preset))
           .second) {
    return absl::AlreadyExistsError(internal::Cat(
        "preset ", internal::QuoteName(name), " is already defined"));
  }
  return absl::OkStatus();
}

absl::Status Config::ApplyPreset(std::string_view name) {
  internal::Proposal proposal;
  internal::ProposePreset(name, proposal);
  return proposal.Commit();
}

}  // namespace knobs

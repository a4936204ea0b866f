// Presets and providers: the sources whose keys and texts the program gives.
// This also tells the status of every source.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/commit.h"
#include "core/proposal.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

using Presets = std::map<std::string, Preset, std::less<>>;

Presets DefinedPresets();
void RestorePresets(Presets saved);
absl::Status AddPreset(std::string_view name, Preset preset);
void ProposePreset(std::string_view name, Proposal& proposal);

absl::StatusOr<Outcome> CommitProvided(const Provided& provided,
                                       OfferMode mode);

std::vector<SourceInfo> DescribeSources();

KNOBS_INTERNAL_END

#include "sources/providers.h"

#include <memory>

#include "sources/keys.h"
#include "sources/outcomes.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Outcome> CommitProvided(const Provided& provided) {
  if (provided.name.empty()) return InvalidArgument("a provider needs a name");
  Origin source = {provided.rank == Rank::kLive     ? kFromLiveProvider
                   : provided.rank == Rank::kPreset ? kFromProviderAsPreset
                                                    : kFromProviderAsFile,
                   Cat(kProviderLabel, provided.name)};
  if (!provided.actor.empty()) {
    auto details = std::make_shared<OriginDetails>();
    details->actor = provided.actor;
    source.details = std::move(details);
  }
  Proposal proposal;
  proposal.Replace(source, {/*keeps_place=*/true});
  IgnoredKeys ignored;
  KeyLoader loader(source, provided.ignore_unknown, proposal, ignored);
  for (const auto& [key, text] : provided.values) loader.TakeText({key}, text);
  return CommitWithOutcome(proposal, ignored, provided.actor);
}

KNOBS_INTERNAL_END

#include "sources/providers.h"

#include "sources/keys.h"
#include "sources/outcomes.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Outcome> CommitProvided(const Provided& provided) {
  if (provided.name.empty()) return InvalidArgument("a provider needs a name");
  Origin source = {provided.rank == Rank::kLive     ? kFromLiveProvider
                   : provided.rank == Rank::kPreset ? kFromProviderAsPreset
                                                    : kFromProviderAsFile,
                   Cat(kProviderLabel, provided.name)};
  source.details = DetailsWithActor(provided.actor);
  Proposal proposal;
  proposal.By(provided.actor);
  proposal.Replace(source, {/*keeps_place=*/true});
  IgnoredKeys ignored;
  KeyLoader loader(source, provided.ignore_unknown, proposal, ignored);
  for (const auto& [key, text] : provided.values) loader.TakeText({key}, text);
  return CommitWithOutcome(proposal, ignored);
}

KNOBS_INTERNAL_END

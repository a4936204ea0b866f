#include "access/winner.h"

#include "base/platform.h"
#include "registry/user_code.h"
#include "sources/environment.h"
#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

LayerPtr ReadWinner(Entry& entry) {
  UserCodeScope* tentative = UserCodeScope::Tentative();
  LayerPtr winner = GlobalWinners({&entry}).front();
  if (tentative != nullptr) {
    tentative->error.Update(winner->error);
    return winner;
  }
  if (entry.definition().mutability == Mutability::kStartup) {
    Proposal latch;
    latch.Add(entry, [&](State& state) {
      // A writer may have changed the option since `winner` was found.
      if (state.env_read) winner = entry.Winner(state);
      if (state.latched == nullptr) state.latched = winner;
    });
    latch.CommitForReader();
  }
  DieUnlessOk(winner->error);
  return winner;
}

std::vector<LayerPtr> PeekWinners(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> layers = GlobalWinners(entries);
  auto visible = VisibleOverrides();
  const LayerSet overrides(absl::MakeSpan(visible));
  for (LayerPtr& layer : layers) {
    if (const LayerPtr& overriding = overrides.Find(layer->entry))
      layer = overriding;
  }
  return layers;
}

KNOBS_INTERNAL_END

#include "access/resolve.h"

#include "base/platform.h"
#include "registry/user_code.h"
#include "sources/environment.h"
#include "thread/override_stack.h"

namespace knobs::internal {

LayerPtr Resolve(Entry& entry) {
  while (true) {
    const State state = std::move(CurrentStates({&entry}).front());
    const LayerPtr& winner = entry.Winner(state);
    if (UserCodeScope* scope = UserCodeScope::Tentative()) {
      scope->error.Update(winner->error);
      return winner;
    }
    DieUnlessOk(winner->error);
    if (entry.definition().mutability != Mutability::kStartup ||
        state.latched != nullptr) {
      return winner;
    }
    Proposal latch;
    latch.Add(entry, [&entry](State& now) {
      if (now.latched == nullptr) now.latched = entry.Winner(now);
      return absl::OkStatus();
    });
    latch.CommitForReader();
  }
}

std::vector<LayerPtr> PeekAll(absl::Span<Entry* const> entries) {
  const std::vector<State> states = CurrentStates(entries);
  auto visible = VisibleOverrides();
  const LayerSet overrides(absl::MakeSpan(visible));
  std::vector<LayerPtr> layers;
  layers.reserve(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    const LayerPtr& overriding = overrides.Find(*entries[i]);
    layers.push_back(overriding ? overriding : entries[i]->Winner(states[i]));
  }
  return layers;
}

}  // namespace knobs::internal

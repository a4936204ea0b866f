#include "access/winner.h"

#include "base/platform.h"
#include "registry/user_code.h"
#include "sources/first_reading.h"
#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

LayerPtr ReadWinner(Entry& entry) {
  const bool is_tentative = UserCodeScope::IsTentative();
  if (!is_tentative && !UserCodeScope::IsForDefault()) {
    LayerPtr winner = ReadAndLatch(entry);
    DieUnlessOk(winner->error);
    return winner;
  }
  LayerPtr layer =
      is_tentative ? GlobalWinners({&entry}).front() : ReadForDefault(entry);
  UserCodeScope::NoteRead(entry);
  UserCodeScope::Innermost()->error.Update(layer->error);
  return layer;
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

std::vector<LayerPtr> LayersOnThisThread(const Entry& entry,
                                         const State& state) {
  std::vector<LayerPtr> layers;
  for (LayerPtr& layer : VisibleOverrides(&entry)) {
    if (&layer->entry == &entry) layers.push_back(std::move(layer));
  }
  if (state.held != nullptr) layers.push_back(state.held);
  const auto add = [&](const LayerPtr& layer) {
    if (layer != state.held) layers.push_back(layer);
  };
  for (const LayerPtr& layer : state.layers.ToVector()) add(layer);
  if (state.layers.Find({kFromDefault}) == nullptr)
    add(entry.definition().default_layer);
  return layers;
}

KNOBS_INTERNAL_END

#include "access/winner.h"

#include "base/platform.h"
#include "knobs/internal/capture.h"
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
  const LayerSetPtr overrides = CaptureOverrides();
  if (overrides.get() == nullptr) return layers;
  for (LayerPtr& layer : layers) {
    if (const LayerSet::Item* item = overrides.get()->Find(layer->entry))
      layer = item->ToLayer();
  }
  return layers;
}

std::vector<LayerPtr> LayersOnThisThread(const Entry& entry,
                                         const State& state) {
  std::vector<LayerPtr> layers = VisibleOverrides(&entry);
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

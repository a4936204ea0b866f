#include "option/entry.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

std::atomic<size_t> Entry::next_id_{0};

Garbage Entry::Install(State& next) {
  std::swap(state_, next);
  ++revision_;
  // A reader that saw the option ready may be about to load its word, so the
  // word keeps the last good value while there is none to replace it.
  if (!state_.env_read || !Winner(state_)->error.ok()) {
    published.SetReady(false);
    return nullptr;
  }
  Garbage garbage =
      published.Publish(Winner(state_), SeenByDefaults(state_)->word);
  published.SetReady(adoption == nullptr &&
                     (definition().mutability != Mutability::kStartup ||
                      state_.latched != nullptr));
  return garbage;
}

const LayerPtr& Entry::SeenByDefaults(const State& from) const {
  if (definition().mutability == Mutability::kStartup) return Winner(from);
  return from.first_reading ? from.first_reading : definition().default_layer;
}

LayerPtr Entry::MakeLayer(Origin&& origin, Value&& value,
                          absl::Status&& error) {
  return std::make_shared<const Layer>(*this, type, std::move(origin),
                                       std::move(value), std::move(error));
}

LayerPtr Entry::LayerAt(Word word, CallSite site) {
  if (!IsScalar(type)) return Layer::At(word).shared_from_this();
  return std::make_shared<const Layer>(*this, type, word, site);
}

KNOBS_INTERNAL_END

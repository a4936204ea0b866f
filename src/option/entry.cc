#include "option/entry.h"

#include <utility>

#include "value/type.h"

namespace knobs::internal {

LayerPtr Entry::Install(const State& next) {
  state_ = next;
  // A reader that saw the option ready may be about to load its word, so the
  // word keeps the last good value while there is none to replace it.
  if (!next.env_read || !Winner(next)->error.ok()) {
    return published.Publish(nullptr, false);
  }
  const bool must_latch = definition().mutability == Mutability::kStartup &&
                          next.latched == nullptr;
  return published.Publish(Winner(next), !must_latch);
}

LayerPtr Entry::MakeLayer(Origin origin, Value value, absl::Status error) {
  return std::make_shared<const Layer>(*this, type, std::move(origin),
                                       std::move(value), std::move(error));
}

LayerPtr Entry::LayerAt(Word word, CallSite site) {
  if (!IsScalar(type)) return Layer::At(word).shared_from_this();
  return MakeLayer({kFromOverride, {}, site}, ToValue(type, word));
}

}  // namespace knobs::internal

#include "knobs/internal/frame.h"

#include <utility>

#include "knobs/internal/layer_set.h"

KNOBS_INTERNAL_BEGIN

// The guards and scopes still own every layer in the set, so this runs no
// destructor of the user's.
void Frame::DropCapture() {
  if (!is_scope() && layers != nullptr)
    std::exchange(layers, nullptr)->Release();
}

Frame* Frame::Abandon() {
  DropCapture();
  return std::exchange(below, this);
}

KNOBS_INTERNAL_END

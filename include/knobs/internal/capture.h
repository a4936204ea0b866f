// Makes a set of the overrides that this thread sees.

#pragma once

#include "absl/base/optimization.h"
#include "knobs/internal/frame.h"
#include "knobs/internal/layer_set.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

// Gives `top`, which is no scope, its set, and returns a second reference to
// that. Returns null if there are no overrides.
LayerSetPtr CaptureIn(Frame& top);

// Returns null if there are no overrides. The top frame keeps the set, so a
// second call only adds a reference.
inline LayerSetPtr CaptureOverrides() {
  Frame* top = ThisThread().top;
  if (top == nullptr) return {};
  const LayerSet* layers = top->layers;
  if (ABSL_PREDICT_FALSE(layers == nullptr))
    return top->is_scope() ? LayerSetPtr() : CaptureIn(*top);
  layers->Retain();
  return LayerSetPtr(layers);
}

KNOBS_INTERNAL_END

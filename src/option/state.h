// Everything about an option that a commit can change.

#pragma once

#include <utility>
#include <vector>

#include "option/layer.h"

KNOBS_INTERNAL_BEGIN

// A state is a plain value. A commit edits a copy, and a saver keeps one.
struct State {
  // Adds a layer above the others of its rank, and removes any layer that the
  // same source gave before.
  void Put(LayerPtr layer);

  void Withdraw(const Origin& origin);

  // Returns the layer from the same source as `origin`, or null.
  LayerPtr Find(const Origin& origin) const;

  // std::swap takes three times as long, which shows at start-up.
  void Swap(State& other) {
    layers.swap(other.layers);
    latched.swap(other.latched);
    std::swap(env_read, other.env_read);
    std::swap(retired, other.retired);
  }

  // True if both have the very same layers, not just equal values.
  bool operator==(const State& other) const {
    return layers == other.layers && latched == other.latched &&
           env_read == other.env_read && retired == other.retired;
  }

  // The layers above the default, lowest rank first.
  std::vector<LayerPtr> layers;

  // The value of a kStartup option that the program has read, or null.
  LayerPtr latched;

  bool env_read = false;  // The option has read its variable.
  bool retired = false;   // A ConfigSaver has retired the option.
};

KNOBS_INTERNAL_END

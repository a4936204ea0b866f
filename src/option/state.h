// Everything about an option that a commit can change.

#pragma once

#include <memory>

#include "option/layer_stack.h"

KNOBS_INTERNAL_BEGIN

// What knobs last saw in an adopted flag.
struct Sighting {
  Value value;    // As the flag gives it.
  Value written;  // As it was written, which for text may be another spelling.
  bool given;     // The flag has been on Abseil's command line.
};

// A state is a plain value. A commit edits a copy, and a saver keeps one.
struct State {
  // Makes the option read its variable, and check its default, at its next use.
  void ForgetFirstReading() {
    layers.Withdraw({kFromVariable});
    layers.Withdraw({kFromDefault});
    first_reading = nullptr;
    env_read = false;
  }

  bool operator==(const State& other) const {
    return layers == other.layers && latched == other.latched &&
           held == other.held && first_reading == other.first_reading &&
           env_read == other.env_read && retired == other.retired &&
           sighting == other.sighting;
  }

  LayerStack layers;

  // The value of a kStartup option that the program has read, or null.
  LayerPtr latched;

  // While `layers` would give a latched option another value, this is the layer
  // that stays in force until a restart. Otherwise it is null.
  LayerPtr held;

  // The layer that the first reading added, or null. Other options' defaults
  // see this, whatever has been set since.
  LayerPtr first_reading;

  // For an adopted flag. This is null while knobs is writing to the flag. It
  // tells what is so outside knobs, so a saver does not restore it.
  std::shared_ptr<const Sighting> sighting;

  bool env_read = false;  // The option has read its variable.
  bool retired = false;   // A ConfigSaver has retired the option.
};

KNOBS_INTERNAL_END

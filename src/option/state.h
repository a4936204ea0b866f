// Everything about an option that a commit can change.

#pragma once

#include "option/layer_stack.h"

KNOBS_INTERNAL_BEGIN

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
           first_reading == other.first_reading && env_read == other.env_read &&
           retired == other.retired;
  }

  LayerStack layers;

  // The value of a kStartup option that the program has read, or null.
  LayerPtr latched;

  // The layer that the first reading added, or null. Other options' defaults
  // see this, whatever has been set since.
  LayerPtr first_reading;

  bool env_read = false;  // The option has read its variable.
  bool retired = false;   // A ConfigSaver has retired the option.
};

KNOBS_INTERNAL_END

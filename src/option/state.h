// Everything about an option that a commit can change.

#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "knobs/internal/read.h"
#include "option/layer.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// What one read of an option gave.
struct Reading {
  static Reading Of(LayerPtr found) {
    return {&found->entry, found->word, std::move(found)};
  }
  absl::Status error() const { return layer ? layer->error : absl::OkStatus(); }
  bool SameAs(const Reading& other) const {
    return error() == other.error() &&
           (word == other.word ||
            (layer && other.layer &&
             SameValue(layer->value, other.layer->value)));
  }

  Entry* entry;
  Word word;
  LayerPtr layer{};  // This may be null for a good value of a scalar.
  Overrides overrides = Overrides::kUse;
};

// One evaluation of a definition that reads other options, its *inputs*. It
// holds for as long as reading them gives the same.
struct Derivation {
  std::vector<Reading> inputs;  // In the order that they were first read.
  LayerPtr default_layer;
  Limits limits;
  absl::Status limits_error;  // Why no value can be within the bounds.
};
using DerivationPtr = std::shared_ptr<const Derivation>;

// What knobs last saw in an adopted flag.
struct LastSeen {
  Value value;    // As the flag gives it.
  Value written;  // As it was written, which for text may be another spelling.
  bool given;     // The flag has been on its library's command line.
};

inline std::shared_ptr<const LastSeen> MakeLastSeen(const Value& value,
                                                    const Value& written,
                                                    bool given) {
  return std::make_shared<const LastSeen>(LastSeen{value, written, given});
}

// A state is a plain value. A commit edits a copy, and a saver keeps one.
struct State {
  const LayerPtr& top() const { return layers.TopOr(default_layer); }
  bool is_held_back() const { return winner != after_restart; }

  // The default that help shows, which may come from SetDefault.
  LayerPtr CurrentDefault() const {
    const LayerPtr given = layers.Find({kFromNewDefault});
    return given != nullptr ? given : default_layer;
  }

  bool operator==(const State& other) const {
    return layers == other.layers && derivation == other.derivation &&
           winner == other.winner && frozen == other.frozen &&
           last_seen == other.last_seen && initialized == other.initialized &&
           retired == other.retired;
  }

  // This is several times faster than std::swap.
  void Swap(State& other) {
    const auto members = [](State& of) {
      return std::tie(of.layers, of.default_layer, of.derivation,
                      of.after_restart, of.winner, of.frozen, of.last_seen,
                      of.initialized, of.retired);
    };
    auto theirs = members(other);
    members(*this).swap(theirs);
  }

  LayerStack layers;
  LayerPtr default_layer;
  DerivationPtr derivation;  // Null unless the definition reads other options.

  // What a commit works out from the above: top(), or an error if that is not
  // valid. The two differ only while the option is frozen at another value.
  LayerPtr after_restart;
  LayerPtr winner;

  // The value of a kStartup option that the program has read, or null.
  LayerPtr frozen;

  // For an adopted flag. This is null while knobs is writing to the flag. It
  // tells what is so outside knobs, so a saver does not restore it.
  std::shared_ptr<const LastSeen> last_seen;

  bool initialized = false;  // The option has read its sources.
  bool retired = false;      // A ConfigSaver has retired the option.
};

KNOBS_INTERNAL_END

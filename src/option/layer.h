// One value of one option, with its origin.

#ifndef KNOBS_SRC_OPTION_LAYER_H_
#define KNOBS_SRC_OPTION_LAYER_H_

#include <cstdint>
#include <memory>

#include "absl/base/casts.h"
#include "absl/status/status.h"
#include "knobs/internal/value.h"
#include "option/origin.h"

namespace knobs::internal {

class Entry;

// A layer never changes, so states, contexts, snapshots and views can share it.
// Entry::MakeLayer makes one.
struct Layer : std::enable_shared_from_this<Layer> {
  Layer(Entry& option, const Type& type, Origin&& from, Value&& valid,
        absl::Status&& reason);

  // Returns the layer behind a word that is not a scalar.
  static const Layer& At(Word word) {
    return *absl::bit_cast<const Layer*>(static_cast<uintptr_t>(word));
  }

  Entry& entry;
  const Origin origin;
  const Value value;

  // A bad variable, or a default that its check refuses, is kept as a layer
  // with this error. Its value is then the default, which only checks and rules
  // see.
  const absl::Status error;

  // The value as its C++ type. This is null for a scalar.
  const std::unique_ptr<const void, void (*)(const void*)> object;
  const Word word;
};

}  // namespace knobs::internal

#endif  // KNOBS_SRC_OPTION_LAYER_H_

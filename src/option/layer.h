// One value of one option, with its origin.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/base/casts.h"
#include "absl/status/status.h"
#include "option/origin.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

class Entry;

// A layer never changes while it is shared, so states, contexts, snapshots and
// views can share it.
struct Layer : std::enable_shared_from_this<Layer> {
  Layer(Entry& option, const Type& type, Origin&& from, Value&& valid,
        absl::Status&& reason)
      : entry(option),
        origin(std::move(from)),
        value(std::move(valid)),
        error(std::move(reason)),
        object(IsScalar(type) ? nullptr : type.create(value), type.destroy),
        word(IsScalar(type) ? ToWord(type, value)
                            : reinterpret_cast<uintptr_t>(this)) {}

  // Makes the layer for a guard on a scalar.
  Layer(Entry& option, const Type& type, Word scalar, CallSite site)
      : entry(option),
        origin(OriginAt(kFromOverride, site)),
        value(ToValue(type, scalar)),
        word(scalar) {}

  // Gives the layer of a guard on a std::string to another such guard.
  void Overwrite(std::string_view text, CallSite site) {
    origin.site.file = site.file;
    origin.site.line = site.line;
    for (std::string* copy :
         {&value.text,
          static_cast<std::string*>(const_cast<void*>(object.get()))}) {
      copy->clear();  // Appending is faster than assigning.
      copy->append(text);
    }
  }

  // Returns the layer behind a word that is not a scalar.
  static const Layer& At(Word word) {
    return *absl::bit_cast<const Layer*>(static_cast<uintptr_t>(word));
  }

  Entry& entry;
  Origin origin;
  Value value;

  // A bad variable, or any other value that cannot be used, is kept as a layer
  // with this error. The program never reads such a layer's value.
  const absl::Status error{};

  // The value as its C++ type. This is null for a scalar.
  const std::unique_ptr<const void, void (*)(const void*)> object{nullptr,
                                                                  nullptr};
  const Word word;
};

// Compares what two layers of one option give, whatever their origins.
inline bool SameValueAndError(const Layer& a, const Layer& b) {
  return a.error == b.error && SameValue(a.value, b.value);
}

KNOBS_INTERNAL_END

// One value of one option with its origin, and a stack of those.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/casts.h"
#include "absl/status/status.h"
#include "option/origin.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

class Entry;

// A layer never changes while it is shared, so states, contexts, snapshots and
// views can share it.
struct Layer : std::enable_shared_from_this<Layer> {
  using Object = std::unique_ptr<const void, void (*)(const void*)>;

  // A std::string is in the value already.
  static Object ObjectOf(const Type& type, const Value& value) {
    if (IsString(type)) return {&value.text, [](const void* /*text*/) {}};
    return {IsScalar(type) ? nullptr : type.create(value), type.destroy};
  }

  Layer(Entry& option, const Type& type, Origin&& from, Value&& valid,
        absl::Status&& reason)
      : entry(option),
        origin(std::move(from)),
        value(std::move(valid)),
        error(std::move(reason)),
        object(ObjectOf(type, value)),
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
    value.text.clear();  // Appending is faster than assigning.
    value.text.append(text);
  }

  // These give the layer behind a word that is not a scalar.
  static const Layer* Address(Word word) {
    return absl::bit_cast<const Layer*>(static_cast<uintptr_t>(word));
  }
  static const Layer& At(Word word) { return *Address(word); }

  // False for a named source's value that turned out bad once its option was
  // defined.
  bool is_in_force() const { return error.ok() || !origin.kind.named; }

  Entry& entry;
  Origin origin;
  Value value;

  // A bad variable, or any other value that cannot be used, is kept as a layer
  // with this error. The program never reads such a layer's value.
  const absl::Status error{};

  // The value as its C++ type. This is null for a scalar.
  const Object object{nullptr, nullptr};
  const Word word;
};

// Compares what two layers of one option give, whatever their origins.
inline bool SameValueAndError(const Layer& a, const Layer& b) {
  return a.error == b.error && SameValue(a.value, b.value);
}

// A persistent linked list: copies of a stack share their nodes. So the time to
// copy a stack, or to add a layer, does not grow with the number of files that
// lie beneath.
class LayerStack {
 public:
  // Returns the highest layer that is in force.
  const LayerPtr& TopOr(const LayerPtr& fallback) const;

  // Returns the layers, highest rank first.
  std::vector<LayerPtr> ToVector() const;

  // Returns the layer from the same source as `origin`, or null.
  LayerPtr Find(const Origin& origin) const;

  // Adds a layer above those of its rank whose place is not later. It replaces
  // the last layer from the same source. For a named source, that last one is
  // found only if it has the same place.
  void Put(LayerPtr layer, uint64_t place = 0);

  void Withdraw(const Origin& origin);

  // True if the stacks have equal values from equal origins, in the same
  // places.
  bool SaysTheSameAs(const LayerStack& other) const;

  // True if one stack is an unchanged copy of the other.
  bool operator==(const LayerStack& other) const { return top_ == other.top_; }

 private:
  struct Node;
  using NodePtr = std::shared_ptr<const Node>;
  struct Node {
    Node(LayerPtr value, uint64_t among_equals, NodePtr rest)
        : layer(std::move(value)),
          place(among_equals),
          below(std::move(rest)) {}
    ~Node();

    LayerPtr layer;
    uint64_t place;
    NodePtr below;
  };

  const Node* FindNode(const Origin& origin) const;

  // Replaces the nodes from `first` down with `rest`.
  void ReplaceFrom(const Node* first, NodePtr rest);

  NodePtr top_;
};

KNOBS_INTERNAL_END

// An option's layers above its default, in rank order.

#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "option/layer.h"

KNOBS_INTERNAL_BEGIN

// A persistent linked list: copies of a stack share their nodes. So the time to
// copy a stack, or to add a layer, does not grow with the number of files that
// lie beneath.
class LayerStack {
 public:
  // Returns the highest layer that is in force. That passes over a named
  // source's value that turned out bad once its option was defined.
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

// An option's layers above its default, in rank order.

#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "option/layer.h"

KNOBS_INTERNAL_BEGIN

// Copies of a stack share their nodes. So the time to copy a stack, or to add a
// layer, does not grow with the number of files that lie beneath.
class LayerStack {
 public:
  bool empty() const { return top_ == nullptr; }
  const LayerPtr& top() const { return top_->layer; }

  // Returns the layers, highest rank first.
  std::vector<LayerPtr> ToVector() const;

  // Returns the layer from the same source as `origin`, or null.
  LayerPtr Find(const Origin& origin) const;

  // Adds a layer above the others of its rank, in place of the last one from
  // the same source. For a source that goes by name, that last one is found
  // only if it is still the highest of its rank.
  void Put(LayerPtr layer);

  void Withdraw(const Origin& origin);

  // True if one stack is an unchanged copy of the other.
  bool operator==(const LayerStack& other) const { return top_ == other.top_; }

 private:
  struct Node;
  using NodePtr = std::shared_ptr<const Node>;
  struct Node {
    Node(LayerPtr value, NodePtr rest)
        : layer(std::move(value)), below(std::move(rest)) {}
    ~Node();

    LayerPtr layer;
    NodePtr below;
  };

  const Node* FindNode(const Origin& origin) const;

  // Replaces the nodes from `first` down with `rest`.
  void ReplaceFrom(const Node* first, NodePtr rest);

  NodePtr top_;
};

KNOBS_INTERNAL_END

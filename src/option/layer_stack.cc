#include "option/layer_stack.h"

#include "absl/container/inlined_vector.h"

KNOBS_INTERNAL_BEGIN

// The loop frees a long chain without deep recursion.
LayerStack::Node::~Node() {
  while (below.use_count() == 1) below = NodePtr(below->below);
}

std::vector<LayerPtr> LayerStack::ToVector() const {
  std::vector<LayerPtr> layers;
  for (const Node* at = top_.get(); at != nullptr; at = at->below.get()) {
    layers.push_back(at->layer);
  }
  return layers;
}

const LayerStack::Node* LayerStack::FindNode(const Origin& origin) const {
  for (const Node* at = top_.get();
       at != nullptr && at->layer->origin.kind.rank >= origin.kind.rank;
       at = at->below.get()) {
    if (at->layer->origin.SameSource(origin)) return at;
  }
  return nullptr;
}

LayerPtr LayerStack::Find(const Origin& origin) const {
  const Node* found = FindNode(origin);
  return found != nullptr ? found->layer : nullptr;
}

void LayerStack::ReplaceFrom(const Node* first, NodePtr rest) {
  absl::InlinedVector<const Node*, 4> above;
  for (const Node* at = top_.get(); at != first; at = at->below.get()) {
    above.push_back(at);
  }
  for (; !above.empty(); above.pop_back()) {
    rest = std::make_shared<const Node>(above.back()->layer, std::move(rest));
  }
  top_ = std::move(rest);
}

void LayerStack::Put(LayerPtr layer) {
  const Origin& origin = layer->origin;
  if (!origin.kind.by_name) Withdraw(origin);
  const NodePtr* place = &top_;
  while (*place && (*place)->layer->origin.kind.rank > origin.kind.rank) {
    place = &(*place)->below;
  }
  const Node* first = place->get();
  if (first && first->layer->origin.SameSource(origin)) place = &first->below;
  ReplaceFrom(first, std::make_shared<const Node>(std::move(layer), *place));
}

void LayerStack::Withdraw(const Origin& origin) {
  if (const Node* found = FindNode(origin)) ReplaceFrom(found, found->below);
}

KNOBS_INTERNAL_END

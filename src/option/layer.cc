#include "option/layer.h"

#include "absl/container/inlined_vector.h"

KNOBS_INTERNAL_BEGIN

// The loop frees a long chain without deep recursion.
LayerStack::Node::~Node() {
  while (below.use_count() == 1) below = NodePtr(below->below);
}

const LayerPtr& LayerStack::TopOr(const LayerPtr& fallback) const {
  const Node* at = top_.get();
  while (at != nullptr && !at->layer->is_in_force()) at = at->below.get();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): as std::max does.
  return at != nullptr ? at->layer : fallback;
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
    rest = std::make_shared<const Node>(above.back()->layer,
                                        above.back()->place, std::move(rest));
  }
  top_ = std::move(rest);
}

void LayerStack::Put(LayerPtr layer, uint64_t place) {
  const Origin& origin = layer->origin;
  if (!origin.kind.named) Withdraw(origin);
  const NodePtr* link = &top_;
  while (*link && std::pair((*link)->layer->origin.kind.rank, (*link)->place) >
                      std::pair(origin.kind.rank, place)) {
    link = &(*link)->below;
  }
  const Node* first = link->get();
  if (first && first->layer->origin.SameSource(origin)) link = &first->below;
  ReplaceFrom(first,
              std::make_shared<const Node>(std::move(layer), place, *link));
}

void LayerStack::Withdraw(const Origin& origin) {
  if (const Node* found = FindNode(origin)) ReplaceFrom(found, found->below);
}

bool LayerStack::SaysTheSameAs(const LayerStack& other) const {
  const Node* a = top_.get();
  const Node* b = other.top_.get();
  for (; a != b && a != nullptr && b != nullptr;
       a = a->below.get(), b = b->below.get()) {
    const Layer& one = *a->layer;
    const Layer& two = *b->layer;
    if (a->place != b->place || !(one.origin == two.origin) ||
        !SameValueAndError(one, two)) {
      return false;
    }
  }
  return a == b;
}

KNOBS_INTERNAL_END

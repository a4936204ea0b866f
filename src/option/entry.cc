#include "option/entry.h"

#include <utility>

#include "absl/base/casts.h"

KNOBS_INTERNAL_BEGIN

std::atomic<uint32_t> Entry::next_id_{0};

const State& Entry::EmptyState(bool env_read) {
  static const State* const unread = new State;
  static const State* const read = [] {
    auto* state = new State;
    state->env_read = true;
    return state;
  }();
  return env_read ? *read : *unread;
}

// This runs none of the user's code and takes no lock, so it is safe under any
// lock. If several threads do it at once, the first to finish wins.
const Definition& Entry::DefineFromLiterals() const {
  const Word word = literals_.default_word;
  Value value;
  if (IsScalar(type)) {
    value = ToValue(type, word);
  } else if (word != 0) {
    value = Value(absl::bit_cast<const char*>(static_cast<uintptr_t>(word)));
  }
  auto made = std::make_unique<Definition>();
  made->help = literals_.help;
  made->domain.type = &type;
  made->domain.name = name;
  made->default_layer = const_cast<Entry*>(this)->MakeLayer(
      {kFromDefault, {}, handle.site}, std::move(value));
  const Definition* first = nullptr;
  return definition_.compare_exchange_strong(first, made.get())
             ? *made.release()
             : *first;
}

void Entry::FindNoVariable() {
  found_no_variable_ = true;
  if (!IsScalar(type)) return;
  published.PublishScalar(literals_.default_word, literals_.default_word);
  published.SetReady(true);
}

Garbage Entry::Install(State& next) {
  State& now = MakeOwn().state;
  std::swap(now, next);
  ++own_->revision;
  const LayerPtr& winner = Winner(now);
  // A reader that saw the option ready may be about to load its word, so the
  // word keeps the last good value while there is none to replace it.
  if (!now.env_read || !winner->error.ok()) {
    published.SetReady(false);
    return nullptr;
  }
  Garbage garbage;
  if (IsScalar(type)) {
    published.PublishScalar(winner->word, SeenByDefaults(now)->word);
  } else {
    garbage = published.PublishLayer(winner);
  }
  published.SetReady(adoption == nullptr &&
                     (definition().mutability != Mutability::kStartup ||
                      now.latched != nullptr));
  return garbage;
}

const LayerPtr& Entry::SeenByDefaults(const State& from) const {
  if (definition().mutability == Mutability::kStartup) return Winner(from);
  return from.first_reading ? from.first_reading : definition().default_layer;
}

LayerPtr Entry::MakeLayer(Origin&& origin, Value&& value,
                          absl::Status&& error) {
  return std::make_shared<const Layer>(*this, type, std::move(origin),
                                       std::move(value), std::move(error));
}

LayerPtr Entry::LayerAt(Word word, CallSite site) {
  if (!IsScalar(type)) return Layer::At(word).shared_from_this();
  return std::make_shared<const Layer>(*this, type, word, site);
}

KNOBS_INTERNAL_END

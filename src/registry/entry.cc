#include "registry/entry.h"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "value/text.h"
#include "value/type.h"

namespace knobs::internal {
namespace {

Source Rank(Source source) {
  return source == Source::kCode ? Source::kFlag : source;
}

}  // namespace

Box::Box(const Type& value_type, Value conformed)
    : type(value_type), value(std::move(conformed)) {
  if (IsScalar(type)) {
    word = ToWord(type, value);
  } else {
    object = type.create(value);
    word = reinterpret_cast<uintptr_t>(static_cast<const Boxed*>(this));
  }
}

Box::~Box() {
  if (object != nullptr) type.destroy(object);
}

std::string Origin::ToString() const {
  static constexpr std::array<const char*, 7> kLeads = {
      "default at ", "preset ",  "file ",       "variable ",
      "flag ",       "code at ", "override at "};
  return Cat(kLeads[static_cast<size_t>(source)], Printable(detail));
}

void State::Put(Layer layer) {
  Withdraw(layer.origin);
  const auto above =
      std::find_if(layers.begin(), layers.end(), [&](const Layer& other) {
        return Rank(other.origin.source) > Rank(layer.origin.source);
      });
  layers.insert(above, std::move(layer));
}

void State::Withdraw(const Origin& origin) {
  const bool one_of_many =
      origin.source == Source::kFile || origin.source == Source::kPreset;
  std::erase_if(layers, [&](const Layer& layer) {
    return layer.origin.source == origin.source &&
           (!one_of_many || layer.origin.detail == origin.detail);
  });
}

const Layer* State::Find(Source source) const {
  for (const Layer& layer : layers) {
    if (layer.origin.source == source) return &layer;
  }
  return nullptr;
}

absl::Status State::Fault() const {
  return layers.empty() ? absl::OkStatus() : layers.back().fault;
}

State State::Rewound(State saved) const {
  if (std::exchange(saved.env_read, saved.env_read || env_read)) return saved;
  for (const Source source : {Source::kDefault, Source::kEnvironment}) {
    if (const Layer* layer = Find(source)) saved.Put(*layer);
  }
  return saved;
}

bool State::ChangedSince(const State& saved) const {
  const State then = Rewound(saved);
  return !std::equal(
      then.layers.begin(), then.layers.end(), layers.begin(), layers.end(),
      [](const Layer& a, const Layer& b) {
        return a.origin.source == b.origin.source && a.fault == b.fault &&
               (a.box == nullptr || SameValue(a.box->value, b.box->value));
      });
}

Origin Entry::DefaultOrigin() const {
  return {Source::kDefault, ToString(definition.site)};
}

Origin Entry::OriginIn(const State& from) const {
  return from.layers.empty() ? DefaultOrigin() : from.layers.back().origin;
}

const BoxPtr& Entry::ValueIn(const State& from) const {
  for (size_t i = from.layers.size(); i > 0; --i) {
    if (from.layers[i - 1].box != nullptr) return from.layers[i - 1].box;
  }
  return default_box;
}

BoxPtr Entry::BoxOf(Word value) const {
  if (!IsScalar(*type)) return BoxAt(value).shared_from_this();
  return std::make_shared<const Box>(*type, ToValue(*type, value));
}

Layer Entry::LayerOf(const Overlay& overlay) const {
  Origin origin = {Source::kOverride, ToString(overlay.site)};
  return {std::move(origin), BoxOf(overlay.word)};
}

Held Entry::Hold(BoxPtr box, CallSite where) {
  return {{box->word, where}, this, IsScalar(*type) ? nullptr : std::move(box)};
}

void Entry::Publish() {
  const bool is_ready =
      state.env_read && state.Fault().ok() &&
      (about.mutability != Mutability::kStartup || state.latched);

  // A reader that saw the option ready may still be about to load the word.
  if (state.env_read && current != ValueIn(state)) {
    const BoxPtr old = std::exchange(current, ValueIn(state));
    StoreWord(word, current->word);
    while (copiers.load() != 0) std::this_thread::yield();
  }
  ready.store(is_ready, std::memory_order_release);
  const bool direct =
      is_ready && mirrored && IsScalar(*type) && !IsMarker(word);
  const Word mirror =
      direct ? word : MarkerFor(is_ready ? slot.load() : kNotReady);
  for (const Handle* handle = handles; handle != nullptr;
       handle = handle->next) {
    handle->word.store(mirror, std::memory_order_release);
    if (valid_run.has_value() && handle->guard_slot.load() == kNotReady) {
      handle->guard_low = valid_run->low;
      handle->guard_span = valid_run->span;
      handle->guard_slot.store(slot, std::memory_order_release);
    }
  }
}

BoxPtr Entry::CopyCurrent() {
  if (IsScalar(*type)) return BoxOf(LoadWord(word));
  // Sequentially consistent, as in Publish: either this load sees the new box,
  // or the writer sees the count and keeps the old box until it drops.
  copiers.fetch_add(1);
  BoxPtr box = BoxOf(LoadWord(word));
  copiers.fetch_sub(1);
  return box;
}

}  // namespace knobs::internal

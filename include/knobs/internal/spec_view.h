// What the fields of a KNOBS_OPTION initialize: a knobs::Spec that owns
// nothing.
//
// A Spec's strings and vectors would cost each option hundreds of bytes of code
// to build and destroy. A view is plain data, and points at literals or at
// temporaries. So it is valid only in the expression that makes it. Where it
// needs an object that the user did not write, a default argument gives one.

#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "knobs/internal/codec.h"
#include "knobs/mutability.h"

KNOBS_INTERNAL_BEGIN

// NOLINTBEGIN(google-explicit-constructor)

template <typename V, typename T>
inline constexpr bool kIsBoundOf =
    IsRightKind<V, ItemOf<T>>() && kIsOrdered<ItemOf<T>>;

template <typename T>
struct Bound;

// A plain number is its kind and bits. Any other bound is at `value`.
struct AnyBoundView {
  bool is_set() const { return kind != Kind::kNull || value != nullptr; }

  Kind kind = Kind::kNull;
  Word bits = 0;
  const Value* value = nullptr;
};

template <typename T>
struct BoundView : AnyBoundView {
  template <typename V>
  static constexpr bool kIsNumber = kIsInteger<V> || kIsFloat<V>;

  BoundView() = default;
  BoundView(const Bound<T>& bound) { value = bound.value.get(); }

  template <typename V,
            std::enable_if_t<kIsBoundOf<V, T> && kIsNumber<V>, int> = 0>
  ABSL_ATTRIBUTE_ALWAYS_INLINE BoundView(V number) {
    if constexpr (kIsFloat<V> || std::is_same_v<ItemOf<T>, double>) {
      kind = Kind::kFloat;
      bits = ToWord(static_cast<double>(number));
    } else {
      kind = KindOf<V>();
      bits = ToWord(number);
    }
  }

  template <typename V,
            std::enable_if_t<kIsBoundOf<V, T> && !kIsNumber<V>, int> = 0>
  BoundView(const V& other, Value&& storage = {}) {
    value = &(storage = internal::Encode(other));
  }
};

// Takes what a std::vector<Owned> would.
template <typename View, typename Owned>
struct ListView {
  using Vector = std::vector<Owned>;

  ListView() = default;
  ListView(std::initializer_list<View> items) : written(items) {}
  ListView(const Vector& items) : given(&items) {}
  template <
      typename Other,
      std::enable_if_t<std::is_convertible_v<const Other&, Vector>, int> = 0>
  ListView(const Other& items, Vector&& storage = {}) : given(&storage) {
    Vector converted = items;
    storage.swap(converted);
  }
  template <typename Iterator,
            typename = decltype(Owned(*std::declval<Iterator>()))>
  ListView(Iterator first, Iterator last, Vector&& storage = {})
      : given(&storage) {
    storage.assign(first, last);
  }

  size_t size() const { return given ? given->size() : written.size(); }
  View operator[](size_t i) const {
    return given ? View((*given)[i]) : written.begin()[i];
  }

  std::initializer_list<View> written{};
  const Vector* given = nullptr;
};
using StringsView = ListView<std::string_view, std::string>;

struct OnlyStringsAndEnumsHaveChoices {};

template <typename T, typename Item = ItemOf<T>>
using ChoicesView = std::conditional_t<
    std::is_enum_v<Item>,
    ListView<std::pair<std::string_view, Item>, std::pair<std::string, Item>>,
    std::conditional_t<std::is_same_v<Item, std::string>, StringsView,
                       OnlyStringsAndEnumsHaveChoices>>;

// `status` points at an absl::Status, which takes the result.
using AnyCheck = std::function<void(const Value& valid, void* status)>;

template <typename T>
struct CheckView {
  CheckView() = default;
  CheckView(std::nullptr_t /*none*/) {}

  template <typename Fn,
            std::enable_if_t<std::is_invocable_v<Fn&, const T&>, int> = 0>
  CheckView(Fn check, AnyCheck&& storage = {}) {
    using Status = typename ForThisIncludeOptionH<Fn>::Status;
    if constexpr (std::is_convertible_v<std::nullptr_t, Fn>) {
      if (!check) return;
    }
    storage = [run = std::move(check)](const Value& valid, void* out) mutable {
      *static_cast<Status*>(out) = std::invoke(run, Decode<T>(valid));
    };
    erased = &storage;
  }

  AnyCheck* erased = nullptr;
};

// NOLINTEND(google-explicit-constructor)

// spec.h says what each field means.
template <typename T>
struct SpecView {
  BoundView<T> min{};
  BoundView<T> max{};
  ChoicesView<T> choices{};
  CheckView<T> check{};
  std::optional<std::string_view> env{};
  Mutability mutability = Mutability::kScoped;
  bool in_fingerprint = false;
  bool secret = false;
  StringsView aliases{};
  std::string_view deprecated{};
  bool repeatable = false;
  std::string_view group{};
  StringsView tags{};
  bool hidden = false;
  bool required = false;
  bool merge = false;
};

// The one list of the plain fields, which do not depend on the option's type.
// This calls `visit(name, field of a, field of b)` for each.
template <typename A, typename B, typename Visit>
ABSL_ATTRIBUTE_ALWAYS_INLINE inline void ForEachPlainField(A& a, B& b,
                                                           Visit visit) {
  visit(".env", a.env, b.env);
  visit(".mutability", a.mutability, b.mutability);
  visit(".in_fingerprint", a.in_fingerprint, b.in_fingerprint);
  visit(".secret", a.secret, b.secret);
  visit(".aliases", a.aliases, b.aliases);
  visit(".deprecated", a.deprecated, b.deprecated);
  visit(".repeatable", a.repeatable, b.repeatable);
  visit(".group", a.group, b.group);
  visit(".tags", a.tags, b.tags);
  visit(".hidden", a.hidden, b.hidden);
  visit(".required", a.required, b.required);
  visit(".merge", a.merge, b.merge);
}

// The library keeps a spec in two halves: its Limits, and its plain fields as a
// Spec<WithoutLimits>.
struct Limits;
struct WithoutLimits {};
using PlainView = SpecView<WithoutLimits>;

// `spec` is a Spec or a SpecView.
template <typename AnySpec>
PlainView PlainViewOf(const AnySpec& spec) {
  PlainView view;
  internal::ForEachPlainField(
      spec, view,
      [](const char* /*name*/, const auto& from, auto& to) { to = from; });
  return view;
}

// This moves from `check`, which may be null.
void SetLimits(Limits& limits, const AnyBoundView& min, const AnyBoundView& max,
               AnyCheck* check, size_t choices_to_come);
void AddChoice(Limits& limits, std::string_view name, Word bits);

template <typename T>
size_t CountChoices([[maybe_unused]] const SpecView<T>& spec) {
  if constexpr (std::is_empty_v<ChoicesView<T>>) {
    return 0;
  } else {
    return spec.choices.size();
  }
}

template <typename T>
void CopyLimits(const SpecView<T>& spec, Limits& out) {
  const size_t count = internal::CountChoices(spec);
  SetLimits(out, spec.min, spec.max, spec.check.erased, count);
  for (size_t i = 0; i < count; ++i) {
    if constexpr (std::is_enum_v<ItemOf<T>>) {
      AddChoice(out, spec.choices[i].first,
                internal::ToWord(spec.choices[i].second));
    } else if constexpr (std::is_same_v<ItemOf<T>, std::string>) {
      AddChoice(out, spec.choices[i], 0);
    }
  }
}

KNOBS_INTERNAL_END

// Which types an option may have, and which values code may give to each.

#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "knobs/bytes.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC
class Dynamic;
template <typename Struct>
class Schema;
KNOBS_INTERNAL_END_PUBLIC

KNOBS_INTERNAL_BEGIN

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline constexpr bool kIsList = false;
template <typename T>
inline constexpr bool kIsList<std::vector<T>> = true;

// True if `T` has AbslParseFlag and AbslUnparseFlag.
template <typename T, typename = void>
inline constexpr bool kHasFlagText = false;
template <typename T>
inline constexpr bool kHasFlagText<
    T, std::void_t<decltype(bool(AbslParseFlag(
                       std::declval<absl::string_view&>(), std::declval<T*>(),
                       std::declval<std::string*>()))),
                   decltype(std::string(
                       AbslUnparseFlag(std::declval<const T&>())))>> = true;

// A map or a duration that the user has given those functions is neither of
// these two, but a class.
template <typename T>
inline constexpr bool kIsMap = false;
template <typename T>
inline constexpr bool kIsMap<std::map<std::string, T>> =
    !kHasFlagText<std::map<std::string, T>>;

template <typename T>
inline constexpr bool kIsChrono = false;
template <typename Rep, typename Period>
inline constexpr bool kIsChrono<std::chrono::duration<Rep, Period>> =
    !kHasFlagText<std::chrono::duration<Rep, Period>>;

// A quantity is a number with a unit.
template <typename T>
inline constexpr bool kIsQuantity = std::is_same_v<T, Bytes> || kIsChrono<T>;

// A record is a struct for which KnobsSchema gives a Schema.
template <typename T, typename = void>
inline constexpr bool kIsRecord = false;
template <typename T>
inline constexpr bool kIsRecord<
    T, std::enable_if_t<std::is_same_v<
           decltype(KnobsSchema(std::declval<const T*>())), Schema<T>>>> = true;

// `Required` is `T` without its optional, `Element` is what that contains, and
// `Item` is what is inside all of its containers.
template <typename T, bool = kIsMap<T>>
struct Shape {
  using Required = T;
  using Element = void;
  using Item = T;
};
template <typename T>
struct Shape<std::optional<T>, false> : Shape<T> {};
template <typename T>
struct Shape<std::vector<T>, false> {
  using Required = std::vector<T>;
  using Element = T;
  using Item = typename Shape<T>::Item;
};
template <typename T>
struct Shape<T, true> : Shape<std::vector<typename T::mapped_type>> {
  using Required = T;
};

template <typename T>
using ItemOf = typename Shape<T>::Item;

template <typename T, typename... Candidates>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Candidates> || ...);

// Bools and characters are not integers here.
template <typename T>
inline constexpr bool kIsInteger =
    kIsOneOf<std::remove_cv_t<T>, signed char, unsigned char, short,
             unsigned short, int, unsigned, long, unsigned long, long long,
             unsigned long long>;

template <typename T>
inline constexpr bool kIsFloat = kIsOneOf<T, float, double>;

template <typename T>
inline constexpr bool kIsStringLike =
    !std::is_null_pointer_v<T> &&
    (std::is_convertible_v<const T&, std::string_view> ||
     std::is_same_v<T, absl::string_view>);

// A class that brings its own text, such as absl::Duration. Other types must
// not reach kHasFlagText, whose result would depend on what was included.
template <typename T>
constexpr bool IsCustom() {
  if constexpr (!std::is_class_v<T> || kIsList<T> || kIsOptional<T> ||
                kIsOneOf<T, std::string, Bytes, Dynamic>) {
    return false;
  } else {
    return kHasFlagText<T> && !kIsRecord<T>;
  }
}

// A scalar fits in a word, so reading it does not touch the heap.
template <typename T>
inline constexpr bool kIsScalar =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || kIsQuantity<T>;

template <typename T>
inline constexpr bool kIsItem =
    kIsOneOf<T, bool, float, double, std::string, Dynamic> || kIsRecord<T> ||
    (kIsInteger<T> && sizeof(T) >= 2) || std::is_enum_v<T> || kIsQuantity<T> ||
    IsCustom<T>();

// True if a `T` can be written as text without an option's `.choices`.
template <typename T>
constexpr bool HasOwnText() {
  if constexpr (std::is_enum_v<T>) return kHasFlagText<T>;
  return std::is_same_v<T, bool> || kIsInteger<T> || kIsFloat<T> ||
         kIsStringLike<T> || kIsQuantity<T> || IsCustom<T>();
}

// True if `T` may have bounds.
template <typename T, typename = void>
inline constexpr bool kIsOrdered = false;
template <typename T>
inline constexpr bool
    kIsOrdered<T, std::void_t<decltype(std::declval<const T&>() <=
                                       std::declval<const T&>())>> =
        kIsInteger<T> || kIsFloat<T> || kIsQuantity<T> || IsCustom<T>();

// True if code may give a `V` to an option of type `T`. Ranges are checked when
// the value is given.
template <typename V, typename T>
constexpr bool IsRightKind() {
  if constexpr ((kIsOptional<T> && kIsOptional<V>) ||
                (kIsList<T> && kIsList<V>)) {
    return IsRightKind<typename V::value_type, typename T::value_type>();
  } else if constexpr (kIsMap<T> && kIsMap<V>) {
    return IsRightKind<typename V::mapped_type, typename T::mapped_type>();
  } else if constexpr (kIsChrono<T> && kIsChrono<V>) {
    return std::is_convertible_v<V, T>;  // Seconds may become milliseconds.
  } else if constexpr (kIsOptional<T>) {
    return std::is_same_v<V, std::nullopt_t> ||
           IsRightKind<V, typename T::value_type>();
  } else if constexpr (kIsInteger<T> || kIsFloat<T>) {
    return kIsInteger<V> || (kIsFloat<T> && kIsFloat<V>);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return kIsStringLike<V>;
  } else if constexpr (std::is_same_v<T, Dynamic>) {
    return kIsOneOf<ItemOf<V>, Dynamic, std::nullptr_t, std::nullopt_t> ||
           HasOwnText<ItemOf<V>>();
  } else {
    return std::is_same_v<V, T>;
  }
}

template <typename V, typename T>
using IfRightKind = std::enable_if_t<IsRightKind<V, T>(), int>;

KNOBS_INTERNAL_END

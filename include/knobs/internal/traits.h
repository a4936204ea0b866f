// Which types an option may have, and which values code may give to each.

#ifndef KNOBS_INTERNAL_TRAITS_H_
#define KNOBS_INTERNAL_TRAITS_H_

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/string_view.h"

namespace knobs::internal {

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline constexpr bool kIsList = false;
template <typename T>
inline constexpr bool kIsList<std::vector<T>> = true;

template <typename T>
struct Shape {
  using Required = T;
  using Item = T;
};
template <typename T>
struct Shape<std::vector<T>> {
  using Required = std::vector<T>;
  using Item = T;
};
template <typename T>
struct Shape<std::optional<T>> {
  using Required = T;
  using Item = std::conditional_t<kIsList<T>, typename Shape<T>::Item, T>;
};

// `T` without its optional and its list.
template <typename T>
using ItemOf = typename Shape<T>::Item;

template <typename T, typename... Candidates>
concept OneOf = (std::is_same_v<T, Candidates> || ...);

template <typename T>
concept Integer = std::is_integral_v<T> && sizeof(T) <= 8 &&
                  !OneOf<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

template <typename T>
concept Float = OneOf<T, float, double>;

template <typename T>
concept StringLike = !std::is_null_pointer_v<T> &&
                     (std::is_convertible_v<const T&, std::string_view> ||
                      std::is_same_v<T, absl::string_view>);

template <typename T>
concept HasFlagText = requires(absl::string_view text, T* out, const T& value,
                               std::string* error) {
  { AbslParseFlag(text, out, error) } -> std::convertible_to<bool>;
  { AbslUnparseFlag(value) } -> std::convertible_to<std::string>;
};

template <typename T>
concept Custom = std::is_class_v<T> && !kIsList<T> && !kIsOptional<T> &&
                 !std::is_same_v<T, std::string> && HasFlagText<T>;

// Fits in a word, so it is read without touching the heap.
template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept Item = OneOf<T, bool, float, double, std::string> ||
               (Integer<T> && sizeof(T) >= 4) || std::is_enum_v<T> || Custom<T>;

template <typename T>
concept Ordered =
    Integer<T> || Float<T> || (Custom<T> && requires(const T& a) { a <= a; });

template <typename V, typename T>
constexpr bool IsRightKind() {
  if constexpr ((kIsOptional<T> && kIsOptional<V>) ||
                (kIsList<T> && kIsList<V>)) {
    return IsRightKind<typename V::value_type, typename T::value_type>();
  } else if constexpr (kIsOptional<T>) {
    return std::is_same_v<V, std::nullopt_t> ||
           IsRightKind<V, typename T::value_type>();
  } else if constexpr (Integer<T>) {
    return Integer<V>;
  } else if constexpr (Float<T>) {
    return Integer<V> || Float<V>;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return StringLike<V>;
  } else {
    return std::is_same_v<V, T>;
  }
}

// Code may give a `V` to an option of type `T`. Ranges are checked later.
template <typename V, typename T>
concept RightKindFor = IsRightKind<V, T>();

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_TRAITS_H_

// Converts between C++ objects and their erased forms: a `Value`, or a word.

#ifndef KNOBS_INTERNAL_CODEC_H_
#define KNOBS_INTERNAL_CODEC_H_

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

// A word holds a scalar itself, and for any other type the address of a Boxed.
using Word = uint64_t;

struct Boxed {
  const void* object = nullptr;
};

inline const Boxed& BoxedAt(Word word) {
  return *std::bit_cast<const Boxed*>(static_cast<uintptr_t>(word));
}

template <Scalar T>
Word ToWord(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

// Returns a scalar by value, and anything else by reference into its box.
template <typename T>
decltype(auto) FromWord(Word word) {
  if constexpr (std::is_same_v<T, bool>) {
    return std::bit_cast<bool>(static_cast<uint8_t>(word));
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(word));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(word);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(static_cast<std::underlying_type_t<T>>(word));
  } else if constexpr (Scalar<T>) {
    return static_cast<T>(word);
  } else {
    return *static_cast<const T*>(BoxedAt(word).object);
  }
}

// True if `static_cast<T>(value)` is certainly in range.
template <Scalar T, typename V>
constexpr bool PlainlyFits(V value) {
  if constexpr (Integer<T>) {
    return std::in_range<T>(value);
  } else if constexpr (std::is_same_v<T, float> && std::is_same_v<V, double>) {
    constexpr double kMax = std::numeric_limits<float>::max();
    return value >= -kMax && value <= kMax;
  } else {
    return true;
  }
}

template <typename T>
constexpr const char* Signature() {
  return __PRETTY_FUNCTION__;
}
// g++ names Abseil's inline namespace, and clang does not.
template <>
constexpr const char* Signature<absl::Duration>() {
  return "[T = duration]";
}

template <typename T>
void Destroy(const void* object) {
  delete static_cast<const T*>(object);
}

template <typename T>
void* Copy(const void* object) {
  if constexpr (std::is_default_constructible_v<T>) {
    if (object == nullptr) return new T();
  }
  return new T(*static_cast<const T*>(object));
}

template <typename T>
bool Parse(std::string_view text, void* object, std::string* error) {
  const absl::string_view input(text.data(), text.size());
  if constexpr (std::is_enum_v<T>) {
    T value{};
    const bool ok = AbslParseFlag(input, &value, error);
    *static_cast<Word*>(object) = ToWord(value);
    return ok;
  } else {
    return AbslParseFlag(input, static_cast<T*>(object), error);
  }
}

template <typename T>
std::string Unparse(const void* object) {
  if constexpr (std::is_enum_v<T>) {
    return AbslUnparseFlag(FromWord<T>(*static_cast<const Word*>(object)));
  } else {
    return AbslUnparseFlag(*static_cast<const T*>(object));
  }
}

template <typename T>
bool LessEqual(const void* a, const void* b) {
  return *static_cast<const T*>(a) <= *static_cast<const T*>(b);
}

template <typename T>
constexpr Kind KindOf() {
  if (std::is_same_v<T, bool>) return Kind::kBool;
  if (Integer<T>) return std::is_signed_v<T> ? Kind::kSigned : Kind::kUnsigned;
  if (Float<T>) return Kind::kFloat;
  if (std::is_enum_v<T>) return Kind::kEnum;
  return Custom<T> ? Kind::kCustom : Kind::kString;
}

template <typename T>
constexpr ItemType MakeItemType() {
  static_assert(Item<T>,
                "knobs: the type must be bool, a 32- or 64-bit integer, float, "
                "double, std::string, an enum or a class with AbslParseFlag "
                "and AbslUnparseFlag, a std::vector of one of those, or a "
                "std::optional of any of them");
  ItemType type = {.kind = KindOf<T>(), .size = sizeof(T)};
  if constexpr (std::is_enum_v<T> || Custom<T>) {
    type.signature = Signature<T>();
    if constexpr (HasFlagText<T>) {
      type.parse = &Parse<T>;
      type.unparse = &Unparse<T>;
    }
  }
  if constexpr (Custom<T>) {
    type.copy = &Copy<T>;
    type.destroy = &Destroy<T>;
    if constexpr (Ordered<T>) type.less_equal = &LessEqual<T>;
  }
  return type;
}

template <typename T>
inline constexpr ItemType kItemType = MakeItemType<T>();

template <typename V>
Value Encode(const V& value) {
  if constexpr (std::is_same_v<V, std::nullopt_t>) {
    return {};
  } else if constexpr (kIsOptional<V>) {
    return value.has_value() ? internal::Encode(*value) : Value();
  } else if constexpr (kIsList<V>) {
    Value list = Value::List();
    for (const auto& item : value) {
      list.Append(internal::Encode<typename V::value_type>(item));
    }
    return list;
  } else if constexpr (Float<V>) {
    return {Kind::kFloat, ToWord(static_cast<double>(value))};
  } else if constexpr (std::is_enum_v<V>) {
    return {Kind::kEnum, ToWord(value), &kItemType<V>};
  } else if constexpr (Integer<V> || std::is_same_v<V, bool>) {
    return {KindOf<V>(), ToWord(value)};
  } else if constexpr (Custom<V>) {
    return {kItemType<V>, &value};
  } else if constexpr (std::is_same_v<V, absl::string_view>) {
    return Value(std::string_view(value.data(), value.size()));
  } else {
    static_assert(StringLike<V>, "knobs: no option can hold this value");
    if constexpr (std::is_pointer_v<V>) {
      if (value == nullptr) return {};
    }
    return Value(std::string_view(value));
  }
}

// `value` must have been conformed to `T`.
template <typename T>
T Decode(const Value& value) {
  if constexpr (kIsOptional<T>) {
    if (value.kind == Kind::kNull) return std::nullopt;
    return Decode<typename T::value_type>(value);
  } else if constexpr (kIsList<T>) {
    T list;
    list.reserve(value.items.size());
    for (const Value& item : value.items) {
      list.push_back(Decode<typename T::value_type>(item));
    }
    return list;
  } else if constexpr (Float<T>) {
    return static_cast<T>(FromWord<double>(value.bits));
  } else if constexpr (Scalar<T>) {
    return FromWord<T>(value.bits);
  } else if constexpr (Custom<T>) {
    return *static_cast<const T*>(value.object.get());
  } else {
    return value.text;
  }
}

template <typename T>
const void* Create(const Value& value) {
  return new T(Decode<T>(value));
}

template <typename T>
constexpr Type MakeType() {
  static_assert(
      std::is_same_v<T, ItemOf<T>> ||
          std::is_default_constructible_v<ItemOf<T>>,
      "knobs: the item of a list or optional needs a default constructor");
  Type type = {.item = &kItemType<ItemOf<T>>,
               .list = kIsList<typename Shape<T>::Required>,
               .optional = kIsOptional<T>};
  if constexpr (!Scalar<T>) {
    type.create = &Create<T>;
    type.destroy = &Destroy<T>;
  }
  return type;
}

template <typename T>
inline constexpr Type kType = MakeType<T>();

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_CODEC_H_

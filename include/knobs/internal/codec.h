// Converts between C++ objects and their erased forms, Value and Word, and
// describes a C++ type as a Type.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <ratio>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/base/casts.h"
#include "absl/base/log_severity.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "knobs/internal/basics.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// The text of absl::LogSeverity. Abseil declares its own far from the type, so
// some source files would see it and others not, and the linker would choose.
// These are an ItemType's `parse` and `unparse`, so `word` points at a Word.
bool ParseLogSeverity(std::string_view text, void* word, std::string* error);
std::string UnparseLogSeverity(const void* word);

// These convert a record, and the value of a Dynamic option.
Value EncodeRecord(const Fields& fields, const void* object);
void DecodeRecord(const Fields& fields, const Value& valid, void* object);
Value EncodeDynamic(const Dynamic& dynamic);
void DecodeDynamic(const Value& valid, Dynamic& dynamic);

template <typename Record>
const Fields& FieldsOf() {
  static const auto* const schema =
      new Schema<Record>(KnobsSchema(static_cast<const Record*>(nullptr)));
  return Access::Rep(*schema);
}

// These three are for scalars.
template <typename T>
Word ToWord(T scalar) {
  if constexpr (std::is_same_v<T, float>) {
    return absl::bit_cast<uint32_t>(scalar);
  } else if constexpr (std::is_same_v<T, double>) {
    return absl::bit_cast<Word>(scalar);
  } else if constexpr (kIsQuantity<T>) {
    return internal::ToWord(scalar.count());
  } else {
    return static_cast<Word>(scalar);
  }
}

template <typename T>
T FromWord(Word word) {
  if constexpr (std::is_same_v<T, bool>) {
    return absl::bit_cast<bool>(static_cast<uint8_t>(word));
  } else if constexpr (std::is_same_v<T, float>) {
    return absl::bit_cast<float>(static_cast<uint32_t>(word));
  } else if constexpr (std::is_same_v<T, double>) {
    return absl::bit_cast<double>(word);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(static_cast<std::underlying_type_t<T>>(word));
  } else if constexpr (kIsQuantity<T>) {
    return T(FromWord<decltype(T().count())>(word));
  } else {
    return static_cast<T>(word);
  }
}

// True if `static_cast<T>(number)` cannot overflow, and needs no other
// rounding. The parentheses keep off the macros `min` and `max` of windows.h.
// NOLINTBEGIN(readability-redundant-parentheses)
template <typename T, typename V>
constexpr bool IsSurelyInRange(V number) {
  if constexpr (kIsInteger<T>) {
    const auto cast = static_cast<T>(number);
    return static_cast<V>(cast) == number && (cast > 0) == (number > 0);
  } else if constexpr (std::is_same_v<T, float> && std::is_same_v<V, double>) {
    constexpr double kMax = (std::numeric_limits<float>::max)();
    return number >= -kMax && number <= kMax;
  } else if constexpr (kIsChrono<T>) {
    if constexpr (kIsInteger<typename T::rep>) {
      using Factor = std::ratio_divide<typename V::period, typename T::period>;
      using Rep = typename T::rep;
      if constexpr (!internal::IsSurelyInRange<Rep>(Factor::num)) {
        return number.count() == 0;
      } else {
        constexpr auto kFactor = static_cast<Rep>(Factor::num);
        const auto count = static_cast<Rep>(number.count());
        return internal::IsSurelyInRange<Rep>(number.count()) &&
               count >= (std::numeric_limits<Rep>::min)() / kFactor &&
               count <= (std::numeric_limits<Rep>::max)() / kFactor;
      }
    }
    return false;
  } else {
    return true;
  }
}
// NOLINTEND(readability-redundant-parentheses)

template <typename T>
constexpr const char* Signature() {
  return KNOBS_INTERNAL_SIGNATURE;
}
// g++ would put Abseil's inline namespace in the name, and clang would not.
template <>
constexpr const char* Signature<absl::Duration>() {
  return "[T = duration]";
}

// The functions that an ItemType points at.
template <typename T>
struct ItemFunctions {
  static bool Parse(std::string_view text, void* object, std::string* error) {
    const absl::string_view input(text.data(), text.size());
    if constexpr (std::is_enum_v<T>) {
      T parsed{};
      const bool ok = AbslParseFlag(input, &parsed, error);
      *static_cast<Word*>(object) = internal::ToWord(parsed);
      return ok;
    } else {
      return AbslParseFlag(input, static_cast<T*>(object), error);
    }
  }
  static std::string Unparse(const void* object) {
    if constexpr (std::is_enum_v<T>) {
      return AbslUnparseFlag(FromWord<T>(*static_cast<const Word*>(object)));
    } else {
      return AbslUnparseFlag(*static_cast<const T*>(object));
    }
  }
  static void* Copy(const void* object) {
    if constexpr (std::is_default_constructible_v<T>) {
      if (object == nullptr) return new T();
    }
    return new T(*static_cast<const T*>(object));
  }
  static void Destroy(const void* object) {
    delete static_cast<const T*>(object);
  }
  static bool LessEqual(const void* a, const void* b) {
    return *static_cast<const T*>(a) <= *static_cast<const T*>(b);
  }
};

template <typename T>
constexpr Kind KindOf() {
  if constexpr (kIsQuantity<T>) return KindOf<decltype(T().count())>();
  if (std::is_same_v<T, bool>) return Kind::kBool;
  if (kIsInteger<T>) {
    return std::is_signed_v<T> ? Kind::kSigned : Kind::kUnsigned;
  }
  if (kIsFloat<T>) return Kind::kFloat;
  if (std::is_enum_v<T>) return Kind::kEnum;
  if (std::is_same_v<T, Dynamic>) return Kind::kDynamic;
  if (kIsRecord<T>) return Kind::kRecord;
  return IsCustom<T>() ? Kind::kCustom : Kind::kString;
}

template <typename T>
constexpr ItemType MakeItemType() {
  static_assert(
      kIsItem<T>,
      "knobs: the type must be bool, a 16-, 32- or 64-bit integer, float, "
      "double, std::string, knobs::Bytes, knobs::Dynamic, a duration, an enum, "
      "a class with AbslParseFlag and AbslUnparseFlag, a struct with "
      "KnobsSchema, or a std::vector, knobs::Map or std::optional of such a "
      "type");
  using Functions = ItemFunctions<T>;
  ItemType type = {KindOf<T>(), sizeof(T)};
  if constexpr (std::is_same_v<T, Bytes>) type.measure = Measure::kBytes;
  if constexpr (kIsChrono<T>) {
    using Tick = std::ratio_divide<typename T::period, std::nano>;
    static_assert(Tick::den == 1 && (kIsInteger<typename T::rep> ||
                                     std::is_same_v<typename T::rep, double>),
                  "knobs: a duration must count in an integer or a double, "
                  "and its unit must be a whole number of nanoseconds");
    type.measure = Measure::kTime;
    type.tick = Tick::num;
  }
  if constexpr (std::is_enum_v<T> || IsCustom<T>()) {
    type.signature = Signature<T>();
    if constexpr (std::is_same_v<T, absl::LogSeverity>) {
      type.parse = &ParseLogSeverity;
      type.unparse = &UnparseLogSeverity;
    } else if constexpr (kHasFlagText<T>) {
      type.parse = &Functions::Parse;
      type.unparse = &Functions::Unparse;
    }
  }
  if constexpr (kIsRecord<T>) {
    type.signature = Signature<T>();
    type.fields = &FieldsOf<T>;
  }
  if constexpr (IsCustom<T>()) {
    type.copy = &Functions::Copy;
    type.destroy = &Functions::Destroy;
    if constexpr (kIsOrdered<T>) type.less_equal = &Functions::LessEqual;
  }
  return type;
}

template <typename T>
inline constexpr ItemType kItemType = MakeItemType<T>();

template <typename V>
Value Encode(const V& given) {
  if constexpr (kIsOneOf<V, std::nullopt_t, std::nullptr_t>) {
    return {};
  } else if constexpr (kIsOptional<V>) {
    return given.has_value() ? internal::Encode(*given) : Value();
  } else if constexpr (kIsList<V>) {
    Value list = Value::List();
    for (const auto& item : given) {
      list.Append(internal::Encode<typename V::value_type>(item));
    }
    return list;
  } else if constexpr (kIsMap<V>) {
    Value map = Value::Map();
    for (const auto& [key, item] : given)
      map.Append(internal::Encode(item), key);
    return map;
  } else if constexpr (kIsFloat<V>) {
    return {Kind::kFloat, ToWord(static_cast<double>(given))};
  } else if constexpr (std::is_enum_v<V> || kIsQuantity<V>) {
    return {KindOf<V>(), internal::ToWord(given), &kItemType<V>};
  } else if constexpr (kIsInteger<V> || std::is_same_v<V, bool>) {
    return {KindOf<V>(), ToWord(given)};
  } else if constexpr (IsCustom<V>()) {
    return {kItemType<V>, &given};
  } else if constexpr (kIsRecord<V>) {
    return internal::EncodeRecord(FieldsOf<V>(), &given);
  } else if constexpr (std::is_same_v<V, Dynamic>) {
    return internal::EncodeDynamic(given);
  } else if constexpr (std::is_same_v<V, absl::string_view>) {
    return Value(std::string_view(given.data(), given.size()));
  } else {
    static_assert(kIsStringLike<V>, "knobs: no option can hold this value");
    if constexpr (std::is_pointer_v<V>) {
      if (given == nullptr) return {};
    }
    return Value(std::string_view(given));
  }
}

// `value` must already have been converted to the type `T`.
template <typename T>
T Decode(const Value& value) {
  if constexpr (kIsOptional<T>) {
    if (value.kind == Kind::kNull) return std::nullopt;
    return Decode<typename T::value_type>(value);
  } else if constexpr (kIsList<T>) {
    T list;
    list.reserve(static_cast<size_t>(value.bits));
    for (ItemReader items(value); const Value* item = items.Next();) {
      list.push_back(Decode<typename T::value_type>(*item));
    }
    return list;
  } else if constexpr (kIsMap<T>) {
    T map;
    for (ItemReader items(value); const Value* item = items.Next();) {
      map.emplace_hint(map.end(), items.key(),
                       Decode<typename T::mapped_type>(*item));
    }
    return map;
  } else if constexpr (kIsFloat<T>) {
    return static_cast<T>(FromWord<double>(value.bits));
  } else if constexpr (kIsScalar<T>) {
    return FromWord<T>(value.bits);
  } else if constexpr (IsCustom<T>()) {
    return *static_cast<const T*>(value.object.get());
  } else if constexpr (kIsRecord<T>) {
    T record{};
    internal::DecodeRecord(FieldsOf<T>(), value, &record);
    return record;
  } else if constexpr (std::is_same_v<T, Dynamic>) {
    T dynamic;
    internal::DecodeDynamic(value, dynamic);
    return dynamic;
  } else {
    return value.text;
  }
}

template <typename T>
constexpr Type MakeType();

template <typename T>
inline constexpr Type kType = MakeType<T>();

template <typename T>
constexpr Type MakeType() {
  using Item = ItemOf<T>;
  using Required = typename Shape<T>::Required;
  using Element = typename Shape<T>::Element;
  static_assert(
      std::is_same_v<T, Item> || std::is_default_constructible_v<Item>,
      "knobs: the item of a list, map or optional needs a default constructor");
  static_assert(std::is_same_v<T, Required> ||
                    (std::is_same_v<T, std::optional<Required>> &&
                     !std::is_same_v<Required, Dynamic>),
                "knobs: an optional or a Dynamic can be null already");
  Type type = {&kItemType<Item>, Container::kNone, kIsOptional<T>};
  if constexpr (!kIsScalar<T>) {
    type.create = [](const Value& from) -> const void* {
      return new T(Decode<T>(from));
    };
    type.destroy = &ItemFunctions<T>::Destroy;
  }
  if constexpr (!std::is_void_v<Element>) {
    type.container = kIsList<Required> ? Container::kList : Container::kMap;
    type.element = &kType<Element>;
  }
  if (!kIsOneOf<Element, void, Item> || kIsRecord<Item> ||
      std::is_same_v<Item, Dynamic>)
    type.json = &GetJsonText;
  return type;
}

KNOBS_INTERNAL_END

#include "value/convert.h"

#include <array>
#include <cmath>
#include <limits>

#include "base/errors.h"
#include "base/text.h"
#include "value/format.h"
#include "value/quantity.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

absl::StatusOr<Value> ToInteger(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  const auto as_signed = Decode<int64_t>(value);
  const bool fits = value.kind == Kind::kSigned && as_signed < 0
                        ? as_signed >= LowestOf(type)
                        : value.bits <= HighestOf(type);
  if (!fits) return Expected(domain);
  return Value(type.kind, value.bits);
}

template <typename Number>
absl::StatusOr<Value> ToFloat(const Domain& domain, const Value& value) {
  if (value.kind == Kind::kSigned) {
    return Encode(static_cast<Number>(Decode<int64_t>(value)));
  }
  if (value.kind == Kind::kUnsigned) {
    return Encode(static_cast<Number>(value.bits));
  }
  const auto given = Decode<double>(value);
  if (std::isnan(given))
    return Encode(std::numeric_limits<double>::quiet_NaN());
  const auto rounded = static_cast<Number>(given);
  if (std::isinf(rounded) && !std::isinf(given)) return Expected(domain);
  return Encode(rounded);
}

// The result refers to the option's own ItemType. The caller's may be in a
// shared library that is later unloaded.
absl::StatusOr<Value> ToEnumOrClass(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kCustom) {
    Value copy(type, value.object.get());
    copy.text = type.unparse(copy.object.get());
    return copy;
  }
  if (!domain.spec->choices.empty() &&
      domain.FindChoice(value.bits) == nullptr) {
    return Expected(domain);
  }
  return Value(Kind::kEnum, value.bits, &type);
}

}  // namespace

absl::StatusOr<Value> ConvertItem(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  if (IsQuantity(&type) || IsQuantity(value.type)) {
    const bool matches =
        IsQuantity(value.type)
            ? value.type->measure == type.measure
            : IsInteger(value.kind) && type.measure == Measure::kBytes;
    if (matches) return ConvertQuantity(type, value);
    return WrongKind(ToStd(Expected(domain).message()), value);
  }
  if (type.kind == Kind::kBool) {
    if (value.kind == Kind::kBool) return value;
    return WrongKind("expected a bool", value);
  }
  if (IsInteger(type.kind) && IsInteger(value.kind)) {
    return ToInteger(domain, value);
  }
  if (type.kind == Kind::kFloat &&
      (IsInteger(value.kind) || value.kind == Kind::kFloat)) {
    return type.size == sizeof(float) ? ToFloat<float>(domain, value)
                                      : ToFloat<double>(domain, value);
  }
  if (value.type != nullptr && SameType(*value.type, type)) {
    return ToEnumOrClass(domain, value);
  }
  return WrongKind(ToStd(Expected(domain).message()), value);
}

Value WithType(const ItemType& type, const Value& value) {
  if (value.kind == Kind::kCustom) return {type, value.object.get()};
  if (value.kind == Kind::kEnum) return {Kind::kEnum, value.bits, &type};
  if (IsQuantity(value.type)) {
    // One that the type cannot hold becomes text, for Validate to refuse.
    return ConvertQuantity(type, value)
        .value_or(Value(Cat(QuantityText(value), " (out of range)")));
  }
  if (!value.has_items()) return value;
  Value copy(value.kind, 0);
  for (ItemReader items(value); const Value* item = items.Next();) {
    copy.Append(WithType(type, *item), items.key());
  }
  return copy;
}

absl::Status WrongKind(std::string_view expected, const Value& value) {
  static constexpr std::array<const char*, 10> kNames = {
      "null",     "a bool",  "an integer", "an integer", "a float",
      "a string", "an enum", "a class",    "a list",     "a map"};
  return InvalidArgument(
      Cat(expected, ", not ",
          IsQuantity(value.type) ||
                  (value.type != nullptr && value.type->signature != nullptr)
              ? Cat("a value of type ", TypeName(*value.type))
              : kNames[static_cast<size_t>(value.kind)]));
}

KNOBS_INTERNAL_END

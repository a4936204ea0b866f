#include "value/parse.h"

#include <array>
#include <cmath>
#include <limits>
#include "base/errors.h"
#include "base/text.h"
#include "value/format.h"
#include "value/number.h"
#include "value/type.h"
#include <cstdint>
#include <optional>
#include <string>
#include "absl/algorithm/container.h"
#include "knobs/internal/codec.h"
#include "absl/base/log_severity.h"
#include "absl/strings/numbers.h"
#include "knobs/internal/value.h"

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

absl::StatusOr<Value> ParseBool(const Domain& domain, std::string_view text) {
  static constexpr std::array<std::string_view, 12> kFalseThenTrue = {
      "n", "no", "f", "false", "off", "0", "y", "yes", "t", "true", "on", "1"};
  const auto found = absl::c_find(kFalseThenTrue, Lower(text));
  if (found == kFalseThenTrue.end()) return Expected(domain);
  return Encode(found >= kFalseThenTrue.begin() + kFalseThenTrue.size() / 2);
}

absl::StatusOr<Value> ParseInteger(const Domain& domain,
                                   std::string_view text) {
  const bool negative = ConsumePrefix(text, "-");
  if (!negative) ConsumePrefix(text, "+");
  const std::optional<uint64_t> size = ParseMagnitude(text);
  if (!size || (negative && *size > uint64_t{1} << 63U))
    return Expected(domain);
  return ConvertItem(
      domain, negative ? Value(Kind::kSigned, 0 - *size) : Encode(*size));
}

template <typename Number>
absl::StatusOr<Value> ParseFloatItem(const Domain& domain,
                                     std::string_view text) {
  const std::optional<Number> number = ParseFloat<Number>(text);
  return number ? ConvertItem(domain, Encode(*number)) : Expected(domain);
}

absl::StatusOr<Value> ParseChoice(const Domain& domain, std::string_view text) {
  const ItemType& type = *domain.type->item;
  for (const Choice& choice : domain.spec->choices) {
    if (!SameIgnoringCase(Trim(text), choice.name)) continue;
    return type.kind == Kind::kEnum ? Value(Kind::kEnum, choice.bits, &type)
                                    : Value(choice.name);
  }
  return Expected(domain);
}

absl::StatusOr<Value> ParseWithUsersParser(const Domain& domain,
                                           std::string_view text) {
  const ItemType& type = *domain.type->item;
  Value value(type.kind, 0, &type);
  void* object = &value.bits;
  if (type.kind == Kind::kCustom) {
    object = type.copy(domain.default_object);
    value.object.reset(object, type.destroy);
  }
  std::string error;
  if (type.parse(text, object, &error)) return ConvertItem(domain, value);
  if (error.empty() || domain.secret) return Expected(domain);
  return InvalidArgument(Cat(Expected(domain).message(), ": ",
                             Printable(Shorten(error, kMessageBytes))));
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

absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text) {
  const ItemType& type = *domain.type->item;
  if (!domain.spec->choices.empty()) return ParseChoice(domain, text);
  if (type.kind == Kind::kString) return Value(text);
  if (type.parse != nullptr) return ParseWithUsersParser(domain, text);
  if (IsQuantity(&type)) return ParseQuantity(domain, Trim(text));
  if (type.kind == Kind::kBool) return ParseBool(domain, Trim(text));
  if (type.kind != Kind::kFloat) return ParseInteger(domain, Trim(text));
  return type.size == sizeof(float)
             ? ParseFloatItem<float>(domain, Trim(text))
             : ParseFloatItem<double>(domain, Trim(text));
}

bool IsFreeString(const Domain& domain) {
  return domain.type->item->kind == Kind::kString &&
         domain.spec->choices.empty();
}

bool CountsAsUnset(const Domain& domain, std::string_view text) {
  return Trim(text).empty() && !HasItems(*domain.type) &&
         !domain.type->optional && !IsFreeString(domain);
}

bool ParseLogSeverity(std::string_view text, void* word, std::string* error) {
  const auto found = [word](auto severity) {
    *static_cast<Word*>(word) = static_cast<Word>(severity);
    return true;
  };
  const std::string lower = Lower(Trim(text));
#if !defined(ABSL_LTS_RELEASE_VERSION) || ABSL_LTS_RELEASE_VERSION >= 20240116
  if (lower == "dfatal" || lower == "klogdebugfatal") {
    return found(absl::kLogDebugFatal);
  }
#endif
  std::string_view name = lower;
  ConsumePrefix(name, "k");
  for (const absl::LogSeverity severity : absl::LogSeverities()) {
    if (SameIgnoringCase(name, absl::LogSeverityName(severity))) {
      return found(severity);
    }
  }
  int number = 0;
  if (StartsWith(name, "0x") ? absl::SimpleHexAtoi(ToAbsl(name), &number)
                             : absl::SimpleAtoi(ToAbsl(name), &number)) {
    return found(number);
  }
  *error = "write info, warning, error, fatal or an integer";
  return false;
}

std::string UnparseLogSeverity(const void* word) {
  const auto number = static_cast<int>(*static_cast<const Word*>(word));
  const auto severity = static_cast<absl::LogSeverity>(number);
  return severity == absl::NormalizeLogSeverity(severity)
             ? absl::LogSeverityName(severity)
             : Cat(number);
}

KNOBS_INTERNAL_END

#include "value/validate.h"

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/platform.h"
#include "base/text.h"
#include "knobs/env.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/value.h"
#include "value/format.h"
#include "value/number.h"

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
    Value copy = value.type == &type ? value : Value(type, value.object.get());
    copy.text = type.unparse(copy.object.get());
    return copy;
  }
  if (!domain.spec->choices.empty() &&
      domain.FindChoice(value.bits) == nullptr) {
    return Expected(domain);
  }
  return Value(Kind::kEnum, value.bits, &type);
}

// Returns the error "`expected`, not a string", or whatever kind `value` is.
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

// Range-checks a number, and refuses any change of kind but that of an integer
// to a float. It does not check bounds.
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

// True for text such as 0644, which C, shells and YAML 1.1 read as octal, and
// most else as decimal. 007 and 08 have one reading.
bool MayBeOctal(std::string_view text) {
  if (!ConsumePrefix(text, "-")) ConsumePrefix(text, "+");
  if (!StartsWith(text, "0")) return false;
  return text.find_first_not_of("01234567_") == std::string_view::npos &&
         text.find_first_not_of("0_") < text.size() - 1;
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

// A string may name a choice, or be the text of a class or quantity. A file's
// number with a point or an exponent is read from its digits.
absl::StatusOr<Value> ToItem(const Domain& domain, const Input& input) {
  if (input.value == nullptr) return ParseItem(domain, input.text);
  const Value& value = *input.value;
  const ItemType& type = *domain.type->item;
  if (type.is_bare_text &&
      (IsInteger(value.kind) || value.kind == Kind::kFloat ||
       value.kind == Kind::kBool)) {
    return ParseItem(domain, InvalidText(domain, value));
  }
  const bool is_number = IsInteger(type.kind) || type.kind == Kind::kFloat;
  const bool is_text =
      value.kind == Kind::kString
          ? IsQuantity(&type) || (!is_number && type.kind != Kind::kBool)
          : value.kind == Kind::kFloat && is_number && !value.text.empty();
  return is_text ? ParseItem(domain, value.text) : ConvertItem(domain, value);
}

bool LessEqual(const Value& a, const Value& b) {
  switch (a.kind) {
    case Kind::kSigned:
      return Decode<int64_t>(a) <= Decode<int64_t>(b);
    case Kind::kUnsigned:
      return a.bits <= b.bits;
    case Kind::kFloat:
      return Decode<double>(a) <= Decode<double>(b);
    default:
      return a.type->less_equal(a.object.get(), b.object.get());
  }
}

absl::StatusOr<Value> ValidateItem(const Domain& domain, const Input& input) {
  absl::StatusOr<Value> item = ToItem(domain, input);
  if (item.ok() &&
      ((domain.spec->min && !LessEqual(*domain.spec->min, *item)) ||
       (domain.spec->max && !LessEqual(*item, *domain.spec->max)))) {
    item = InvalidArgument(Cat("expected ", Summary(domain)));
  }
  return item;
}

absl::StatusOr<Value> SortByKey(const Domain& domain, const Value& map) {
  std::map<std::string_view, Value> sorted;
  for (ItemReader items(map); const Value* item = items.Next();) {
    if (sorted.emplace(items.key(), *item).second) continue;
    return InvalidArgument(
        Cat(domain.secret ? "a key" : Cat("the key ", Excerpt(items.key())),
            " is given twice"));
  }
  Value result = Value::Map();
  for (const auto& [key, item] : sorted) result.Append(item, key);
  return result;
}

// If `are_text` is true, the strings among the items are to be parsed.
absl::StatusOr<Value> ValidateItems(const Domain& domain, const Value& given,
                                    bool are_text) {
  if (LargeItemsIn(*domain.type, Input::Of(given)) > kMostLargeItems)
    return TooManyItems();
  const bool is_map = given.kind == Kind::kMap;
  Value result(given.kind, 0);
  for (ItemReader items(given); const Value* item = items.Next();) {
    const absl::StatusOr<Value> valid =
        ValidateItem(domain, are_text && item->kind == Kind::kString
                                 ? Input::Text(item->text)
                                 : Input::Of(*item));
    if (!valid.ok()) {
      return About(is_map && !domain.secret ? Cat("key ", Excerpt(items.key()))
                                            : Cat("item ", result.bits + 1),
                   valid.status());
    }
    result.Append(*valid, items.key());
  }
  if (is_map) return SortByKey(domain, result);
  return result;
}

absl::StatusOr<Value> ValidateText(const Domain& domain,
                                   std::string_view text) {
  const Type& type = *domain.type;
  if (HasItems(type) || !IsFreeString(domain)) text = Trim(text);
  if (type.optional && text.empty()) return Value();
  if (!HasItems(type)) return ValidateItem(domain, Input::Text(text));
  const std::optional<Value> bracketed = SplitBracketed(type, text);
  if (!IsSurelyBracketed(type, text)) {
    if (HasTwoReadings(domain, text)) {
      return InvalidArgument(
          R"(the brackets may be a part of the item; write a for the item a, or ["[a]"] to keep them)");
    }
    absl::StatusOr<Value> plain = SplitPlain(type, text);
    if (plain.ok()) plain = ValidateItems(domain, *plain, /*are_text=*/true);
    if (plain.ok() || !bracketed) return plain;
  }
  if (bracketed) return ValidateItems(domain, *bracketed, /*are_text=*/true);
  return InvalidArgument(
      IsList(type) ? R"(expected a list such as a,b or ["a", "b"])"
                   : R"(expected a map such as a=1,b=2 or {"a": 1, "b": 2})");
}

absl::StatusOr<Value> ValidateValue(const Domain& domain, const Input& input) {
  const Value& value = *input.value;
  const Type& type = *domain.type;
  if (type.optional && value.kind == Kind::kNull) return value;
  if (!HasItems(type)) return ValidateItem(domain, Input::Of(value));
  if (value.kind != NoItems(type).kind) {
    return WrongKind(
        Cat("expected a ", TypeName(Type{type.item, type.container})), value);
  }
  return ValidateItems(domain, value, input.strings_are_text);
}

// For a Service named my-app, Kubernetes sets MY_APP_PORT=tcp://HOST:PORT in
// every pod of the namespace. Its other variables tell that from the user's
// own.
bool IsServiceLink(std::string_view variable, std::string_view text) {
  if (!EndsWith(variable, "_PORT")) return false;
  const std::string_view service = variable.substr(0, variable.rfind('_'));
  std::string host = GetVariable(Cat(service, "_SERVICE_HOST")).value_or("");
  if (host.find(':') != std::string::npos) host = Cat("[", host, "]");
  const std::string port =
      GetVariable(Cat(service, "_SERVICE_PORT"))
          .value_or(std::string(text.substr(text.rfind(':') + 1)));
  const std::string_view scheme = text.substr(0, text.find(':'));
  return (scheme == "tcp" || scheme == "udp" || scheme == "sctp") &&
         text == Cat(scheme, "://", host, ":", port);
}

absl::Status CompleteBound(const Domain& domain, std::string_view name,
                           Bound<Value>& bound) {
  if (!bound) return absl::OkStatus();
  absl::StatusOr<Value> converted = ConvertItem(domain, *bound);
  if (!converted.ok()) return About(name, converted.status());
  if (!LessEqual(*converted, *converted)) {
    return InvalidArgument(Cat(name, " is NaN"));
  }
  if (!SameValue(*converted, *bound) || converted->type != bound->type)
    bound.value = Share(*converted);
  return absl::OkStatus();
}

}  // namespace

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

absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text) {
  const ItemType& type = *domain.type->item;
  if (!domain.spec->choices.empty()) return ParseChoice(domain, text);
  if (type.kind == Kind::kString) return Value(text);
  if (type.parse != nullptr) return ParseWithUsersParser(domain, text);
  if (type.kind == Kind::kBool) return ParseBool(domain, Trim(text));
  if (MayBeOctal(Trim(text))) {
    return InvalidArgument(
        "a 0 in front may mean octal; leave it out for decimal, or write 0o "
        "for octal");
  }
  if (IsQuantity(&type)) return ParseQuantity(domain, Trim(text));
  if (type.kind != Kind::kFloat) return ParseInteger(domain, Trim(text));
  return type.size == sizeof(float)
             ? ParseFloatItem<float>(domain, Trim(text))
             : ParseFloatItem<double>(domain, Trim(text));
}

bool IsFreeString(const Domain& domain) {
  return domain.type->item->kind == Kind::kString &&
         domain.spec->choices.empty();
}

size_t LargeItemsIn(const Type& type, const Input& input) {
  const Kind kind = type.item->kind;
  if (!HasItems(type) ||
      (IsList(type) && kind != Kind::kString && kind != Kind::kCustom))
    return 0;
  if (input.value == nullptr) return CountSeparators(input.text);
  return input.value->has_items() ? input.value->bits : 0;
}

absl::Status TooManyItems() {
  return InvalidArgument(
      Cat("the lists and maps pass the limit of ", kMostLargeItems, " items"));
}

bool CountsAsUnset(const Domain& domain, std::string_view variable,
                   std::string_view text) {
  if (IsServiceLink(variable, text)) return true;
  return Trim(text).empty() && !HasItems(*domain.type) &&
         !domain.type->optional && !IsFreeString(domain);
}

absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check) {
  absl::StatusOr<Value> value = input.value != nullptr
                                    ? ValidateValue(domain, input)
                                    : ValidateText(domain, input.text);
  if (value.ok() && domain.spec->check && check == UserCheck::kRun) {
    absl::Status status = domain.spec->check(*value);
    if (!status.ok()) value = std::move(status);
  }
  return value;
}

absl::Status BadValue(const Domain& domain, const Input& input,
                      std::string_view origin, const absl::Status& reason) {
  std::string shown(kSecretText);
  if (!domain.secret) {
    shown = Excerpt(input.value != nullptr ? InvalidText(domain, *input.value)
                                           : input.text);
  }
  return About(Cat(domain.name, ": bad value ", shown,
                   origin.empty() ? "" : " from ", origin),
               reason);
}

Value SomeValidValue(const Domain& domain) {
  const Metadata& spec = *domain.spec;
  if (domain.type->optional) return {};
  if (HasItems(*domain.type)) return NoItems(*domain.type);
  if (spec.min || spec.max) return spec.min ? *spec.min : *spec.max;
  if (!spec.choices.empty()) return *ParseItem(domain, spec.choices[0].name);
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kCustom)
    return *ConvertItem(domain, {type, domain.default_object});
  return ParseItem(domain, "1").value_or(Value(type.kind, 0, &type));
}

absl::Status CheckChoices(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kEnum && domain.spec->choices.empty() &&
      type.parse == nullptr) {
    return InvalidArgument(
        "an enum needs .choices, or AbslParseFlag and AbslUnparseFlag");
  }
  if (domain.spec->choices.empty()) return absl::OkStatus();
  std::set<std::string> seen;
  for (const auto& [name, bits] : domain.spec->choices) {
    const char* error = nullptr;
    if (!seen.insert(Lower(name)).second) {
      error = "repeats another, case aside";
    } else if (Trim(name) != name) {
      error = "has whitespace around it";
    } else if (HasItems(*domain.type) && name.find(',') != std::string::npos) {
      error = "has a comma, which separates items";
    }
    if (error != nullptr) {
      return InvalidArgument(Cat("choice ", Quote(name), " ", error));
    }
  }
  return absl::OkStatus();
}

absl::Status CompleteBounds(const Domain& domain, Metadata& spec) {
  absl::Status status = CompleteBound(domain, ".min", spec.min);
  status.Update(CompleteBound(domain, ".max", spec.max));
  if (status.ok() && spec.min && spec.max && !LessEqual(*spec.min, *spec.max))
    return InvalidArgument(".min is above .max");
  return status;
}

absl::StatusOr<Value> GetEnvValue(std::string_view variable, const Type& type,
                                  const Value& fallback) {
  Domain domain = {&type, variable};
  domain.default_object = fallback.class_object();
  const auto validate = [&](Input input, std::string_view origin) {
    absl::StatusOr<Value> value = Validate(domain, input);
    if (!value.ok()) value = BadValue(domain, input, origin, value.status());
    return value;
  };
  absl::StatusOr<Value> if_unset =
      validate(Input::Of(fallback), "the fallback");
  const std::optional<std::string> text = GetVariable(std::string(variable));
  if (!if_unset.ok() || !text.has_value() ||
      CountsAsUnset(domain, variable, *text)) {
    return if_unset;
  }
  return validate(Input::Text(*text), "the environment");
}

KNOBS_INTERNAL_END

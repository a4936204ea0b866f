#include "value/item.h"

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "base/errors.h"
#include "base/text.h"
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
  if (!domain.limits->choices.empty() &&
      FindChoice(*domain.limits, value.bits) == nullptr) {
    return Expected(domain);
  }
  return Value(Kind::kEnum, value.bits, &type);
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
    if (value.kind == Kind::kBool) return Encode(value.bits != 0);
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

// An order in which texts that differ only in case are neighbours.
bool ShorterOrLower(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return a.size() < b.size();
  const auto lower = [](char c) {
    return absl::ascii_tolower(static_cast<unsigned char>(c));
  };
  return absl::c_lexicographical_compare(
      a, b, [&](char x, char y) { return lower(x) < lower(y); });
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
  for (const Choice& choice : domain.limits->choices) {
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

const Value* ClassOf(const Value& value) { return &value; }
const Value* ClassOf(const AnyBound& bound) { return bound.value.get(); }

// `a` and `b` are each a Value or an AnyBound.
template <typename A, typename B>
bool LessEqual(const A& a, const B& b) {
  switch (a.kind) {
    case Kind::kSigned:
      return FromWord<int64_t>(a.bits) <= FromWord<int64_t>(b.bits);
    case Kind::kUnsigned:
      return a.bits <= b.bits;
    case Kind::kFloat:
      return FromWord<double>(a.bits) <= FromWord<double>(b.bits);
    default:
      return ClassOf(a)->type->less_equal(ClassOf(a)->object.get(),
                                          ClassOf(b)->object.get());
  }
}

// True for the commonest numbers and bools that ConvertItem would not change.
bool FitsAsItIs(const ItemType& type, Kind kind, Word bits) {
  if (kind != type.kind) return false;
  if (kind == Kind::kFloat) {
    const auto number = FromWord<double>(bits);
    return type.size == sizeof(double) && !std::isnan(number) &&
           !IsQuantity(&type);
  }
  if (kind == Kind::kSigned && FromWord<int64_t>(bits) < 0)
    return FromWord<int64_t>(bits) >= LowestOf(type);
  return IsInteger(kind) ? bits <= HighestOf(type)
                         : kind == Kind::kBool && bits <= 1;
}

absl::Status CompleteBound(const Domain& domain, std::string_view name,
                           AnyBound& bound) {
  const ItemType& type = *domain.type->item;
  if (!bound || (!bound.value && FitsAsItIs(type, bound.kind, bound.bits)))
    return absl::OkStatus();
  absl::StatusOr<Value> converted = ConvertItem(domain, *bound);
  if (!converted.ok()) return About(name, converted.status());
  if (!LessEqual(*converted, *converted)) {
    return InvalidArgument(Cat(name, " is NaN"));
  }
  bound = AnyBound::Of(*converted);
  return absl::OkStatus();
}

bool HasOnly(std::string_view text, const char* characters) {
  return !text.empty() &&
         text.find_first_not_of(characters) == std::string_view::npos;
}

// `text` is no null. YAML's reader has taken those.
absl::StatusOr<Value> ByCoreSchema(std::string_view text) {
  if (IsOneOf(text, {"true", "True", "TRUE"})) return Encode(true);
  if (IsOneOf(text, {"false", "False", "FALSE"})) return Encode(false);
  if (IsOneOf(text, {".nan", ".NaN", ".NAN"}))
    return ParseItem({&kType<double>}, "nan");
  std::string_view size = text;
  const bool negative = ConsumePrefix(size, "-");
  if (!negative) ConsumePrefix(size, "+");
  if (IsOneOf(size, {".inf", ".Inf", ".INF"}))
    return ParseItem({&kType<double>}, negative ? "-inf" : "inf");
  if (HasOnly(size, "0123456789") ||
      (StartsWith(text, "0o") && HasOnly(text.substr(2), "01234567")) ||
      (StartsWith(text, "0x") &&
       HasOnly(text.substr(2), "0123456789abcdefABCDEF")))
    return ParseItem({negative ? &kType<int64_t> : &kType<uint64_t>}, text);
  if (HasOnly(text, "0123456789.eE+-")) {
    if (const auto number = ParseFloat<double>(text)) return Encode(*number);
  }
  return Value(text);
}

}  // namespace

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
  if (!domain.limits->choices.empty()) return ParseChoice(domain, text);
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
         domain.limits->choices.empty();
}

absl::StatusOr<Value> ToItem(const Domain& domain, const Value& value) {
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

absl::StatusOr<Value> ToDynamicItem(const Value& value) {
  if (IsQuantity(value.type)) return Value(QuantityText(value));
  if (value.type != nullptr) {
    if (value.type->unparse == nullptr)
      return WrongKind("expected a value that has text of its own", value);
    return Value(value.type->unparse(
        value.kind == Kind::kEnum ? &value.bits : value.object.get()));
  }
  if (value.kind == Kind::kString && value.mark != Mark::kBare)
    return Value(value.text);
  // JSON's parser makes a double of an integer that is too large.
  const bool is_text =
      value.kind == Kind::kString ||
      (value.kind == Kind::kFloat && value.mark != Mark::kBare &&
       HasOnly(value.text, "-0123456789"));
  absl::StatusOr<Value> item =
      is_text ? ByCoreSchema(value.text) : Value(value.kind, value.bits);
  if (!item.ok())
    return Reword(item.status(),
                  Cat(item.status().message(), "; for text, put it in quotes"));
  // Equal numbers must have equal values.
  if (item->kind == Kind::kUnsigned && item->bits <= INT64_MAX)
    item->kind = Kind::kSigned;
  if (item->kind == Kind::kFloat) return ToFloat<double>({}, *item);
  return item;
}

bool IsWithinBounds(const Limits& limits, const Value& item) {
  return (!limits.min || LessEqual(limits.min, item)) &&
         (!limits.max || LessEqual(item, limits.max));
}

bool IsChoice(const Limits& limits, std::string_view text) {
  for (const Choice& choice : limits.choices) {
    if (choice.name == text) return true;
  }
  return limits.choices.empty();
}

bool IsValidAsItIs(const Type& type, const Limits& limits, const Value& value) {
  const ItemType& item = *type.item;
  if (value.kind != item.kind || HasItems(type)) return false;
  if (value.kind == Kind::kString) return IsChoice(limits, value.text);
  return value.type == nullptr && !IsQuantity(&item) &&
         FitsAsItIs(item, value.kind, value.bits) &&
         IsWithinBounds(limits, value);
}

absl::Status CheckChoices(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kEnum && domain.limits->choices.empty() &&
      type.parse == nullptr) {
    return InvalidArgument(
        "an enum needs .choices, or AbslParseFlag and AbslUnparseFlag");
  }
  if (domain.limits->choices.empty()) return absl::OkStatus();
  absl::InlinedVector<std::string_view, 8> names;
  for (const Choice& choice : domain.limits->choices)
    names.push_back(choice.name);
  absl::c_sort(names, &ShorterOrLower);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i];
    const char* error = nullptr;
    if (i > 0 && SameIgnoringCase(names[i - 1], name)) {
      error = "repeats another, case aside";
    } else if (Trim(name) != name) {
      error = "has whitespace around it";
    } else if (HasItems(*domain.type) && !domain.type->json &&
               name.find(',') != std::string::npos) {
      error = "has a comma, which separates items";
    }
    if (error != nullptr) {
      return InvalidArgument(Cat("choice ", Quote(name), " ", error));
    }
  }
  return absl::OkStatus();
}

absl::Status CompleteBounds(const Domain& domain, Limits& limits) {
  absl::Status status = CompleteBound(domain, ".min", limits.min);
  status.Update(CompleteBound(domain, ".max", limits.max));
  if (status.ok() && limits.min && limits.max &&
      !LessEqual(limits.min, limits.max))
    return InvalidArgument(".min is above .max");
  return status;
}

KNOBS_INTERNAL_END

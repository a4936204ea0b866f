#include "value/domain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

bool IsInteger(const Value& value) {
  return value.kind == Kind::kSigned || value.kind == Kind::kUnsigned;
}

absl::StatusOr<Value> ConformInteger(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  const auto as_signed = Decode<int64_t>(value);
  const bool fits = value.kind == Kind::kSigned && as_signed < 0
                        ? as_signed >= LowestOf(type)
                        : value.bits <= HighestOf(type);
  if (!fits) return Expected(domain);
  return Value(type.kind, value.bits);
}

template <typename Number>
absl::StatusOr<Value> ConformFloat(const Domain& domain, const Value& value) {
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

// A file's number, which may be 8.0 for an integer.
absl::StatusOr<Value> ConformWritten(const Domain& domain, const Value& value) {
  constexpr double kFirstInexact = 0x1p53;  // It may be 2^53 + 1, rounded.
  const auto number = Decode<double>(value);
  if (domain.type->item->kind != Kind::kFloat &&
      std::abs(number) < kFirstInexact && std::trunc(number) == number) {
    return ConformInteger(domain, Encode(static_cast<int64_t>(number)));
  }
  return ParseItem(domain, value.text);
}

// Makes the value the definition's own, so that it does not point into the
// caller's shared library.
absl::StatusOr<Value> ConformDeclared(const Domain& domain,
                                      const Value& value) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kCustom) {
    Value copy(type, value.object.get());
    copy.text = type.unparse(copy.object.get());
    return copy;
  }
  if (!domain.choices.empty() && !IsChoice(domain, value.bits)) {
    return Expected(domain);
  }
  return Value(Kind::kEnum, value.bits, &type);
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

std::string KindName(const Value& value) {
  static constexpr std::array<const char*, 9> kNames = {
      "null",     "a bool",  "an integer", "an integer", "a float",
      "a string", "an enum", "a class",    "a list"};
  return value.type != nullptr && value.type->signature != nullptr
             ? Cat("a value of type ", TypeName(*value.type))
             : kNames[static_cast<size_t>(value.kind)];
}

absl::Status WrongKind(std::string_view expected, const Value& value) {
  return absl::InvalidArgumentError(Cat(expected, ", not ", KindName(value)));
}

// The text of a value that need not belong to `domain`.
std::string AnyText(const Domain& domain, const Value& value) {
  switch (value.kind) {
    case Kind::kNull:
      return "null";
    case Kind::kFloat:
      return value.text.empty() ? ToText({.type = &kType<double>}, value)
                                : value.text;
    case Kind::kEnum:
      return SameType(*value.type, *domain.type->item) &&
                     IsChoice(domain, value.bits)
                 ? ToText(domain, value)
                 : Cat(Decode<int64_t>(value));
    case Kind::kCustom:
      return value.type->unparse(value.object.get());
    case Kind::kList:
      return absl::StrJoin(value.items, ",",
                           [&](std::string* out, const Value& item) {
                             *out += AnyText(domain, item);
                           });
    default:
      return ToText(domain, value);
  }
}

absl::Status FinishBound(const Domain& domain, std::string_view name,
                         std::shared_ptr<const Value>& bound) {
  if (bound == nullptr) return absl::OkStatus();
  absl::StatusOr<Value> conformed = ConformItem(domain, *bound);
  if (!conformed.ok()) return About(name, conformed.status());
  if (!LessEqual(*conformed, *conformed)) {
    return absl::InvalidArgumentError(Cat(name, " is NaN"));
  }
  bound = std::make_shared<const Value>(*std::move(conformed));
  return absl::OkStatus();
}

absl::Status CheckChoices(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kEnum && domain.choices.empty() &&
      type.parse == nullptr) {
    return absl::InvalidArgumentError(
        "an enum needs .choices, or AbslParseFlag and AbslUnparseFlag");
  }
  std::set<std::string> seen;
  for (const auto& [name, bits] : domain.choices) {
    const char* fault = nullptr;
    if (!seen.insert(Lower(name)).second) {
      fault = "repeats another, case aside";
    } else if (Trim(name) != name) {
      fault = "has blanks round it";
    } else if (domain.type->list && name.find(',') != std::string::npos) {
      fault = "has a comma, which separates a list's items";
    }
    if (fault != nullptr) {
      return absl::InvalidArgumentError(
          Cat("choice ", Quote(name), " ", fault));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void Domain::SetBounds(const Value& low, const Value& high) {
  if (low.kind != Kind::kNull) min = std::make_shared<const Value>(low);
  if (high.kind != Kind::kNull) max = std::make_shared<const Value>(high);
}

void Domain::AddChoice(std::string_view name, Word bits) {
  choices.push_back({std::string(name), bits});
}

bool IsChoice(const Domain& domain, Word bits) {
  return std::any_of(domain.choices.begin(), domain.choices.end(),
                     [&](const Choice& choice) { return choice.bits == bits; });
}

absl::Status FinishDomain(Domain& domain, const Value& default_value) {
  absl::Status status = CheckChoices(domain);
  status.Update(FinishBound(domain, ".min", domain.min));
  status.Update(FinishBound(domain, ".max", domain.max));
  if (!status.ok()) return status;
  if (domain.min && domain.max && !LessEqual(*domain.min, *domain.max)) {
    return absl::InvalidArgumentError(".min is above .max");
  }
  domain.seed = default_value.object;
  return absl::OkStatus();
}

absl::StatusOr<Value> ConformItem(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  const bool written = value.kind == Kind::kFloat && !value.text.empty();
  switch (type.kind) {
    case Kind::kBool:
      if (value.kind == Kind::kBool) return value;
      return WrongKind("expected a bool", value);
    case Kind::kSigned:
    case Kind::kUnsigned:
      if (IsInteger(value)) return ConformInteger(domain, value);
      if (written) return ConformWritten(domain, value);
      break;
    case Kind::kFloat:
      if (written) return ConformWritten(domain, value);
      if (!IsInteger(value) && value.kind != Kind::kFloat) break;
      return type.size == sizeof(float) ? ConformFloat<float>(domain, value)
                                        : ConformFloat<double>(domain, value);
    default:
      if (value.kind == Kind::kString) return ParseItem(domain, value.text);
      if (value.type != nullptr && SameType(*value.type, type)) {
        return ConformDeclared(domain, value);
      }
  }
  return WrongKind(ToStd(Expected(domain).message()), value);
}

absl::StatusOr<Value> Conform(const Domain& domain, const Value& value) {
  if (domain.type->optional && value.kind == Kind::kNull) return value;
  if (!domain.type->list) return ConformItem(domain, value);
  if (value.kind != Kind::kList) {
    return WrongKind(Cat("expected a list<", TypeName(*domain.type->item), ">"),
                     value);
  }
  Value list = Value::List();
  list.items.reserve(value.items.size());
  for (const Value& given : value.items) {
    absl::StatusOr<Value> item = ConformItem(domain, given);
    if (!item.ok()) return AboutItem(list.items.size(), item.status());
    list.Append(*std::move(item));
  }
  return list;
}

absl::Status CheckBounds(const Domain& domain, const Value& value) {
  for (size_t i = 0; i < value.items.size(); ++i) {
    const absl::Status status = CheckBounds(domain, value.items[i]);
    if (!status.ok()) return AboutItem(i, status);
  }
  if (value.kind == Kind::kNull || value.kind == Kind::kList ||
      ((!domain.min || LessEqual(*domain.min, value)) &&
       (!domain.max || LessEqual(value, *domain.max)))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(Cat("expected ", Summary(domain)));
}

absl::StatusOr<Value> Input::Accept(const Domain& domain) const {
  absl::StatusOr<Value> value =
      value_ != nullptr ? Conform(domain, *value_) : ParseText(domain, text_);
  if (!value.ok()) return value;
  absl::Status status = CheckBounds(domain, *value);
  if (!status.ok()) return status;
  return value;
}

absl::Status Input::Refuse(std::string_view subject, const Domain& domain,
                           std::string_view origin,
                           const absl::Status& reason) const {
  std::string shown(kSecretText);
  if (!domain.secret) {
    shown = Excerpt(value_ != nullptr ? AnyText(domain, *value_) : text_);
  }
  return About(Cat(subject, ": bad value ", shown,
                   origin.empty() ? "" : " from ", origin),
               reason);
}

}  // namespace knobs::internal

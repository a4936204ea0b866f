#include "value/validate.h"

#include <cmath>
#include <set>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "value/convert.h"
#include "value/format.h"
#include "value/parse.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A string may name a choice or be a class's text. A file's 8.0 may stand for
// an integer, and any other number in a file is read from its digits.
absl::StatusOr<Value> ToItem(const Domain& domain, const Input& input) {
  if (input.value == nullptr) return ParseItem(domain, input.text);
  const Value& value = *input.value;
  const Kind wanted = domain.type->item->kind;
  const bool is_number = IsInteger(wanted) || wanted == Kind::kFloat;
  if (is_number && value.kind == Kind::kFloat && !value.text.empty()) {
    constexpr double kFirstInexact = 0x1p53;  // It may be 2^53 + 1, rounded.
    const auto number = Decode<double>(value);
    return IsInteger(wanted) && std::abs(number) < kFirstInexact &&
                   std::trunc(number) == number
               ? ConvertItem(domain, Encode(static_cast<int64_t>(number)))
               : ParseItem(domain, value.text);
  }
  return value.kind == Kind::kString && !is_number && wanted != Kind::kBool
             ? ParseItem(domain, value.text)
             : ConvertItem(domain, value);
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
  if (item.ok() && ((domain.min && !LessEqual(*domain.min, *item)) ||
                    (domain.max && !LessEqual(*item, *domain.max)))) {
    item = InvalidArgument(Cat("expected ", Summary(domain)));
  }
  return item;
}

absl::Status AppendItem(const Domain& domain, const Input& input, Value& list) {
  const absl::StatusOr<Value> item = ValidateItem(domain, input);
  if (!item.ok()) return About(Cat("item ", list.bits + 1), item.status());
  list.Append(*item);
  return absl::OkStatus();
}

absl::StatusOr<Value> ValidateText(const Domain& domain,
                                   std::string_view text) {
  const Type& type = *domain.type;
  if (IsList(type) || !IsFreeString(domain)) text = Trim(text);
  if (type.optional && text.empty()) return Value();
  if (!IsList(type)) return ValidateItem(domain, Input::Text(text));
  Value list = Value::List();
  if (text.empty()) return list;
  for (const absl::string_view item : absl::StrSplit(ToAbsl(text), ',')) {
    absl::Status status =
        AppendItem(domain, Input::Text(Trim(ToStd(item))), list);
    if (!status.ok()) return status;
  }
  return list;
}

absl::StatusOr<Value> ValidateValue(const Domain& domain, const Value& value) {
  const Type& type = *domain.type;
  if (type.optional && value.kind == Kind::kNull) return value;
  if (!IsList(type)) return ValidateItem(domain, Input::Of(value));
  if (value.kind != Kind::kList) {
    return WrongKind(Cat("expected a list<", TypeName(*type.item), ">"), value);
  }
  Value list = Value::List();
  for (ItemReader items(value); const Value* item = items.Next();) {
    absl::Status status = AppendItem(domain, Input::Of(*item), list);
    if (!status.ok()) return status;
  }
  return list;
}

absl::Status CompleteBound(const Domain& domain, std::string_view name,
                           std::shared_ptr<const Value>& bound) {
  if (bound == nullptr) return absl::OkStatus();
  absl::StatusOr<Value> converted = ConvertItem(domain, *bound);
  if (!converted.ok()) return About(name, converted.status());
  if (!LessEqual(*converted, *converted)) {
    return InvalidArgument(Cat(name, " is NaN"));
  }
  bound = std::make_shared<const Value>(*std::move(converted));
  return absl::OkStatus();
}

absl::Status CheckChoices(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kEnum && domain.choices.empty() &&
      type.parse == nullptr) {
    return InvalidArgument(
        "an enum needs .choices, or AbslParseFlag and AbslUnparseFlag");
  }
  std::set<std::string> seen;
  for (const auto& [name, bits] : domain.choices) {
    const char* error = nullptr;
    if (!seen.insert(Lower(name)).second) {
      error = "repeats another, case aside";
    } else if (Trim(name) != name) {
      error = "has blanks round it";
    } else if (IsList(*domain.type) && name.find(',') != std::string::npos) {
      error = "has a comma, which separates a list's items";
    }
    if (error != nullptr) {
      return InvalidArgument(Cat("choice ", Quote(name), " ", error));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check) {
  absl::StatusOr<Value> value = input.value != nullptr
                                    ? ValidateValue(domain, *input.value)
                                    : ValidateText(domain, input.text);
  if (value.ok() && domain.check && check == UserCheck::kRun) {
    absl::Status status = domain.check(*value);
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

Value NearestValue(const Domain& domain, const Value& value) {
  const auto nearest = [&](const Value& item) -> Value {
    absl::StatusOr<Value> near = ToItem(domain, Input::Of(item));
    if (!near.ok()) {
      near = ParseItem(
          domain, domain.choices.empty() ? "1" : domain.choices.front().name);
    }
    if (domain.min && !LessEqual(*domain.min, *near)) return *domain.min;
    if (domain.max && !LessEqual(*near, *domain.max)) return *domain.max;
    return *std::move(near);
  };
  if (domain.type->optional && value.kind == Kind::kNull) return value;
  if (!IsList(*domain.type)) return nearest(value);
  Value list = Value::List();
  for (ItemReader items(value); const Value* item = items.Next();) {
    list.Append(nearest(*item));
  }
  return list;
}

absl::Status CompleteDomain(Domain& domain, const Value& default_value) {
  domain.default_object = default_value.object;
  return CheckChoices(domain);
}

absl::Status CompleteBounds(Domain& domain) {
  absl::Status status = CompleteBound(domain, ".min", domain.min);
  status.Update(CompleteBound(domain, ".max", domain.max));
  if (status.ok() && domain.min && domain.max &&
      !LessEqual(*domain.min, *domain.max)) {
    return InvalidArgument(".min is above .max");
  }
  return status;
}

KNOBS_INTERNAL_END

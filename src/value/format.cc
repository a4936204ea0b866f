#include "value/format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "base/errors.h"
#include "value/number.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Removes an escape such as "\u00e9" from the start of `text`, and returns its
// number.
std::optional<uint32_t> TakeHex(std::string_view& text, std::string_view start,
                                size_t count) {
  const std::string_view digits =
      text.substr(std::min(text.size(), start.size()), count);
  uint32_t number = 0;
  if (!StartsWith(text, start) || digits.size() < count ||
      !absl::c_all_of(digits, &absl::ascii_isxdigit) ||
      !absl::SimpleHexAtoi(ToAbsl(digits), &number)) {
    return std::nullopt;
  }
  text.remove_prefix(start.size() + count);
  return number;
}

// Removes one of JSON's escapes, or one such as "\x1b", and returns what it
// stands for.
std::optional<std::string> TakeEscape(std::string_view& text) {
  if (ConsumePrefix(text, "\\/")) return "/";
  if (const auto byte = TakeHex(text, "\\x", 2))
    return std::string(1, static_cast<char>(*byte));
  std::string in_c(text.substr(0, 2));
  if (auto code = TakeHex(text, "\\u", 4)) {
    if (*code >> 10U == 0xd800 >> 10) {
      const uint32_t low = TakeHex(text, "\\u", 4).value_or(0);
      if (low >> 10U != 0xdc00 >> 10) return std::nullopt;
      code = 0x10000 + ((*code & 0x3ffU) << 10U | (low & 0x3ffU));
    }
    in_c = Cat("\\U", absl::Hex(*code, absl::kZeroPad8));
  } else if (in_c.find_last_of("\"\\bfnrt") == 1) {
    text.remove_prefix(2);
  } else {
    return std::nullopt;
  }
  std::string plain;
  if (!absl::CUnescape(in_c, &plain)) return std::nullopt;
  return plain;
}

// Removes the key or item that `text` starts with, and the whitespace around
// it.
std::optional<std::string> TakeString(std::string_view& text) {
  text = Trim(text);
  std::string taken;
  if (ConsumePrefix(text, "'")) {
    // Python and YAML disagree on escapes in single quotes, so there are none.
    const size_t end = text.find_first_of("'\\");
    if (end == std::string_view::npos || text[end] != '\'') return std::nullopt;
    taken = text.substr(0, end);
    text = Trim(text.substr(end + 1));
    return taken;
  }
  if (!ConsumePrefix(text, "\"")) {
    const size_t end = std::min(text.find_first_of(",[]{}\"\n"), text.size());
    taken = Trim(text.substr(0, end));
    text = Trim(text.substr(end));
    if (taken.empty() || taken == "null") return std::nullopt;
    return taken;
  }
  while (!ConsumePrefix(text, "\"")) {
    const size_t plain = text.find_first_of("\"\\");
    if (plain == std::string_view::npos) return std::nullopt;
    taken += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text[0] != '\\') continue;
    const std::optional<std::string> escaped = TakeEscape(text);
    if (!escaped) return std::nullopt;
    taken += *escaped;
  }
  text = Trim(text);
  return taken;
}

// Returns the shortest text that reads back exactly, whatever the locale.
template <typename Number>
std::string FloatText(Number number) {
  if (std::isnan(number)) return "nan";
  std::array<char, 32> buffer{};
  return {
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

std::string EnumText(const Domain& domain, const Value& value) {
  const Choice* choice = FindChoice(*domain.limits, value.bits);
  return choice != nullptr ? choice->name
                           : domain.type->item->unparse(&value.bits);
}

const char* SignOf(const Value& item) {
  if (item.mark == Mark::kAdded) return "+";
  return item.mark == Mark::kRemoved ? "-" : "";
}

using Writer = std::string (*)(const Domain&, const Value&);

// These join the items of a list or map, each as `write` gives it.
std::string Plain(const Domain& domain, const Value& value, Writer write) {
  std::string text;
  const char* before = "";
  for (ItemReader items(value); const Value* item = items.Next();) {
    text += std::exchange(before, ",");
    if (value.kind == Kind::kMap) text += Cat(items.key(), "=");
    text += Cat(SignOf(*item), write(domain.Inside(items.key()), *item));
  }
  return text;
}

std::string Bracketed(const Domain& domain, const Value& value, Writer write) {
  const bool is_map = value.kind == Kind::kMap;
  std::string text = is_map ? "{" : "[";
  const char* before = "";
  for (ItemReader items(value); const Value* item = items.Next();) {
    text += std::exchange(before, ", ");
    if (is_map) text += Cat(Quote(items.key()), ": ");
    text += Cat(SignOf(*item), write(domain.Inside(items.key()), *item));
  }
  return text += is_map ? "}" : "]";
}

bool PlainTextCarries(const Domain& domain, const Value& value) {
  const auto survives = [](std::string_view text, const char* separators) {
    return Trim(text) == text &&
           text.find_first_of(separators) == std::string_view::npos;
  };
  for (ItemReader items(value); const Value* item = items.Next();) {
    const std::string_view key = items.key();
    if (!survives(ToText(domain, *item), ",\n") ||
        (value.kind == Kind::kMap && (key.empty() || !survives(key, ",=\n"))))
      return false;
  }
  return true;
}

std::string ItemsText(const Domain& domain, const Value& value) {
  std::string text = Plain(domain, value, &ToText);
  const bool is_ambiguous = text.empty()
                                ? value.bits > 0 || domain.type->optional
                                : IsSurelyBracketed(*domain.type, text) ||
                                      HasTwoReadings(domain, text) ||
                                      ClearsOptional(*domain.type, text);
  if (!is_ambiguous && PlainTextCarries(domain, value)) return text;
  return Bracketed(domain, value, [](const Domain& of, const Value& item) {
    return Quote(ToText(of, item));
  });
}

std::string OneOf(const std::vector<std::string>& choices) {
  return "one of " +
         absl::StrJoin(choices, ", ",
                       [](std::string* out, const std::string& name) {
                         *out += name.empty() ? "\"\"" : Printable(name);
                       });
}

std::string ExpectedItem(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (!domain.limits->choices.empty()) return OneOf(LimitsOf(domain).choices);
  if (type.is_bare_text) return "the flag's text";
  switch (type.kind) {
    case Kind::kBool:
      return "a bool (true, t, yes, y, on, 1 or false, f, no, n, off, 0)";
    case Kind::kSigned:
    case Kind::kUnsigned:
      return Cat(type.kind == Kind::kSigned ? "an " : "a ", TypeName(type),
                 " (an integer from ", LowestOf(type), " to ", HighestOf(type),
                 ")");
    case Kind::kFloat:
      return Cat("a ", TypeName(type),
                 " (a number in its range, such as 0.5 or 1e-9)");
    case Kind::kString:
      return "a string";
    default:
      return SameType(type, kItemType<absl::Duration>)
                 ? "a duration (such as 250ms or 1h30m)"
                 : Cat("a valid ", TypeName(type));
  }
}

}  // namespace

size_t CountSeparators(std::string_view text) {
  return static_cast<size_t>(
      std::max(absl::c_count(text, ','), absl::c_count(text, '\n')));
}

std::optional<Value> SplitBracketed(const Type& type, std::string_view text) {
  if (!ConsumePrefix(text, IsList(type) ? "[" : "{")) return std::nullopt;
  Value items = NoItems(type);
  while (Trim(text) != (IsList(type) ? "]" : "}")) {
    if (items.bits > 0 && !ConsumePrefix(text, ",")) return std::nullopt;
    std::optional<std::string> key = "";
    if (!IsList(type)) {
      key = TakeString(text);
      if (!key || !ConsumePrefix(text, ":")) return std::nullopt;
    }
    const std::optional<std::string> item = TakeString(text);
    if (!item) return std::nullopt;
    items.Append(Value(*item), *key);
  }
  return items;
}

absl::StatusOr<Value> SplitPlain(const Type& type, std::string_view text) {
  Value items = NoItems(type);
  if (text.empty()) return items;
  // After a comma, a line break is only whitespace.
  char separator = ',';
  for (const absl::string_view line :
       absl::StrSplit(ToAbsl(text), '\n', absl::SkipWhitespace())) {
    if (line.end() != ToAbsl(text).end() && !EndsWith(Trim(ToStd(line)), ","))
      separator = '\n';
  }
  if (separator == '\n' && text.find(',') != std::string_view::npos) {
    return InvalidArgument(
        R"(both commas and line breaks could separate its items; use one of them, or write ["a,b", "c"])");
  }
  for (const absl::string_view piece :
       absl::StrSplit(ToAbsl(text), separator)) {
    std::string_view item = Trim(ToStd(piece));
    if (separator == '\n' && item.empty()) continue;
    std::string_view key;
    if (!IsList(type)) {
      const size_t equals = item.find('=');
      key = Trim(item.substr(0, equals));
      if (equals == std::string_view::npos || key.empty()) {
        return InvalidArgument("expected KEY=VALUE for each item");
      }
      item.remove_prefix(equals + 1);
    }
    items.Append(Value(Trim(item)), key);
  }
  return items;
}

bool IsSurelyBracketed(const Type& type, std::string_view text) {
  if (!IsList(type) && StartsWith(text, "{")) return true;
  return ConsumePrefix(text, "[") &&
         (Trim(text).find_first_of("\"']") == 0 ||
          text.find_first_of(",\n") < text.find(']'));
}

bool HasTwoReadings(const Domain& domain, std::string_view text) {
  const bool is_ipv6 = text.find(':') != text.rfind(':');
  return domain.type->item->kind == Kind::kString &&
         domain.limits->choices.empty() && !is_ipv6 &&
         SplitBracketed(*domain.type, text);
}

bool ClearsOptional(const Type& type, std::string_view text) {
  return type.optional && (text == "null" || text == "~" || text == "None") &&
         (HasItems(type) || type.item->kind != Kind::kString);
}

absl::Status Expected(const Domain& domain) {
  if (IsQuantity(domain.type->item))
    return ExpectedQuantity(*domain.type->item);
  return InvalidArgument(Cat("expected ", ExpectedItem(domain)));
}

std::string ToText(const Domain& domain, const Value& value) {
  const Type& type = *domain.type;
  if (type.json != nullptr && (value.has_items() || IsDynamic(type)))
    return type.json().write(domain, value);
  return value.has_items() ? ItemsText(domain, value) : ItemText(domain, value);
}

std::string ItemText(const Domain& domain, const Value& value) {
  if (IsQuantity(value.type)) return QuantityText(value);
  switch (value.kind) {
    case Kind::kBool:
      return value.bits != 0 ? "true" : "false";
    case Kind::kSigned:
      return Cat(Decode<int64_t>(value));
    case Kind::kUnsigned:
      return Cat(value.bits);
    case Kind::kFloat:
      return domain.type->item->size == sizeof(float)
                 ? FloatText(Decode<float>(value))
                 : FloatText(Decode<double>(value));
    case Kind::kEnum:
      return EnumText(domain, value);
    default:
      return value.text;
  }
}

std::string PublicText(const Domain& domain, const Value& value) {
  return domain.secret ? std::string(kSecretText) : ToText(domain, value);
}

std::string Display(const Domain& domain, const Value& value) {
  if (domain.secret) return std::string(kSecretText);
  if (value.kind == Kind::kNull) return "null";
  if (value.kind == Kind::kString ||
      (domain.type->item->is_bare_text && value.text.empty()))
    return Quote(value.text);
  if (value.has_items()) return Bracketed(domain, value, &Display);
  // In a Dynamic, 1.0 is not 1.
  return Printable(IsDynamic(*domain.type) && value.kind == Kind::kFloat &&
                           std::isfinite(Decode<double>(value))
                       ? ToText(domain, value)
                       : ItemText(domain, value));
}

std::string DisplayBriefly(const Domain& domain, const Value& value) {
  return Shorten(Display(domain, value), kExcerptBytes);
}

std::string InvalidText(const Domain& domain, const Value& value) {
  if (IsQuantity(value.type)) return QuantityText(value);
  if (value.kind == Kind::kNull) return "null";
  if (value.kind == Kind::kCustom)
    return value.type->unparse(value.object.get());
  if (value.has_items()) {
    return domain.type->json != nullptr || !HasItems(*domain.type)
               ? Bracketed(domain, value, &InvalidText)
               : Plain(domain, value, &InvalidText);
  }
  if (!value.text.empty()) return value.text;
  if (value.kind == Kind::kFloat) return FloatText(Decode<double>(value));
  const bool has_no_name = value.kind == Kind::kEnum &&
                           (!SameType(*value.type, *domain.type->item) ||
                            FindChoice(*domain.limits, value.bits) == nullptr);
  return has_no_name ? Cat(Decode<int64_t>(value)) : ItemText(domain, value);
}

LimitsAsText LimitsOf(const Domain& domain) {
  const auto text_of =
      [&](const AnyBound& bound) -> decltype(LimitsAsText::min) {
    if (!bound) return std::nullopt;
    return domain.secret_bounds ? std::string(kSecretText)
                                : ToText(domain, *bound);
  };
  LimitsAsText limits = {text_of(domain.limits->min),
                         text_of(domain.limits->max)};
  for (const Choice& choice : domain.limits->choices)
    limits.choices.push_back(choice.name);
  return limits;
}

std::string LimitsAsText::ToString(std::string_view type) const {
  std::vector<std::string> parts;
  if (!type.empty()) parts.emplace_back(type);
  if (!choices.empty()) parts.push_back(OneOf(choices));
  if (min) parts.push_back(Cat("at least ", Printable(*min)));
  if (max) parts.push_back(Cat("at most ", Printable(*max)));
  return Join(parts, ", ");
}

std::string Summary(const Domain& domain) {
  return LimitsOf(domain).ToString(TypeName(*domain.type));
}

std::string ValueName(const Domain& domain) {
  if (IsBool(*domain.type)) return "";
  if (domain.type->json != nullptr) return "JSON";
  const ItemType& item = *domain.type->item;
  std::string name = Upper(TypeName(item));
  if (item.kind == Kind::kCustom || item.kind == Kind::kEnum) name = "VALUE";
  if (item.measure == Measure::kTime ||
      SameType(item, kItemType<absl::Duration>))
    name = "DURATION";
  if (item.measure == Measure::kBytes) name = "SIZE";
  if (!domain.limits->choices.empty()) name = "CHOICE";
  if (!HasItems(*domain.type)) return name;
  return Cat(IsList(*domain.type) ? "" : "KEY=", name, ",...");
}

KNOBS_INTERNAL_END

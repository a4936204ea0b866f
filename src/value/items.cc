#include "value/items.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "value/type.h"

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
  if (!ConsumePrefix(text, "\"")) {
    const size_t end = std::min(text.find_first_of(",[]{}\""), text.size());
    taken = Trim(text.substr(0, end));
    text.remove_prefix(end);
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

}  // namespace

absl::StatusOr<Value> SplitPlain(const Type& type, std::string_view text) {
  Value items = NoItems(type);
  if (text.empty()) return items;
  if (!IsList(type) && text[0] == '{') {
    return InvalidArgument(
        R"(expected a map such as a=1,b=2 or {"a": 1, "b": 2})");
  }
  for (const absl::string_view piece : absl::StrSplit(ToAbsl(text), ',')) {
    std::string_view item = ToStd(piece);
    std::string_view key;
    if (!IsList(type)) {
      const size_t equals = item.find('=');
      key = Trim(item.substr(0, equals));
      if (equals == std::string_view::npos || key.empty()) {
        return InvalidArgument(
            Cat("item ", items.bits + 1, ": expected KEY=VALUE"));
      }
      item.remove_prefix(equals + 1);
    }
    items.Append(Value(Trim(item)), key);
  }
  return items;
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

bool IsSurelyBracketed(std::string_view text) {
  return Trim(text.substr(1)).find_first_of("\"]}") == 0;
}

KNOBS_INTERNAL_END

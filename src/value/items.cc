#include "value/items.h"

#include <algorithm>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Removes the escape that `text` starts with, and returns it as C writes it.
// JSON has two escapes that C lacks, and C's "\x" would take any number of
// digits.
std::string TakeEscape(std::string_view& text) {
  if (ConsumePrefix(text, "\\/")) return "/";
  const auto half = [&](size_t at, uint32_t first, uint32_t& bits) {
    return text.size() >= at + 6 && text.substr(at, 2) == "\\u" &&
           absl::SimpleHexAtoi(ToAbsl(text.substr(at + 2, 4)), &bits) &&
           (bits -= first) < 0x400;
  };
  if (uint32_t high = 0, low = 0;
      half(0, 0xd800, high) && half(6, 0xdc00, low)) {
    text.remove_prefix(12);
    return Cat("\\U",
               absl::Hex(0x10000 + (high << 10U | low), absl::kZeroPad8));
  }
  const std::string_view escape = text.substr(0, StartsWith(text, "\\u")   ? 6
                                                 : StartsWith(text, "\\x") ? 4
                                                                           : 2);
  text.remove_prefix(escape.size());
  return std::string(escape);
}

// Removes the key or item that `text` starts with, and the blanks round it.
std::optional<std::string> TakeString(std::string_view& text) {
  text = Trim(text);
  std::string taken;
  if (!ConsumePrefix(text, "\"")) {
    const size_t end = std::min(text.find_first_of(",[]{}\""), text.size());
    taken = Trim(text.substr(0, end));
    text.remove_prefix(end);
    if (taken.empty()) return std::nullopt;
    return taken;
  }
  while (!ConsumePrefix(text, "\"")) {
    const size_t plain = text.find_first_of("\"\\");
    if (plain == std::string_view::npos) return std::nullopt;
    taken += text.substr(0, plain);
    text.remove_prefix(plain);
    std::string escaped;
    if (text[0] == '\\' && !absl::CUnescape(TakeEscape(text), &escaped))
      return std::nullopt;
    taken += escaped;
  }
  text = Trim(text);
  return taken;
}

}  // namespace

absl::StatusOr<Value> SplitPlain(const Type& type, std::string_view text) {
  Value items = NoItems(type);
  if (text.empty()) return items;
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

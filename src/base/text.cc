#include "base/text.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/numeric/bits.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

KNOBS_INTERNAL_BEGIN
namespace {

enum class Text : uint8_t { kValue, kProse };

struct Unprintable {
  char32_t first;
  char32_t last;
  bool in_prose = false;  // True if some language's sentences need these.
};

// Characters that a terminal obeys, that cannot be seen, or that pass for a
// space.
constexpr std::array<Unprintable, 15> kUnprintable = {{
    {0x0, 0x1f},
    {0x7f, 0x9f},
    {0xa0, 0xa0, true},
    {0xad, 0xad, true},
    {0x61c, 0x61c, true},
    {0x1680, 0x1680, true},
    {0x180e, 0x180e, true},
    {0x2000, 0x200f, true},
    {0x2028, 0x202e},
    {0x202f, 0x202f, true},
    {0x205f, 0x2060, true},
    {0x2061, 0x206f},
    {0x3000, 0x3000, true},
    {0xfeff, 0xfeff},
    {0xe0000, 0xe007f},
}};

struct Character {
  char32_t code = 0;
  size_t length = 0;  // 0 if the UTF-8 is malformed.
};

Character FirstCharacter(std::string_view text) {
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(text[0]);
  const auto ones = static_cast<size_t>(absl::countl_one(first));
  if (ones == 1 || ones >= kLowest.size() || ones > text.size()) return {};
  char32_t code = first & (0x7fU >> ones);
  for (size_t i = 1; i < ones; ++i) {
    if (!ContinuesUtf8(text[i])) return {};
    code = code << 6U | (static_cast<uint8_t>(text[i]) & 0x3fU);
  }
  if (code < kLowest[ones] || code > 0x10ffff ||
      (code >= 0xd800 && code <= 0xdfff))
    return {};
  return {code, std::max<size_t>(ones, 1)};
}

// Returns the length of the UTF-8 character that `text` starts with, or 0 if
// that character is malformed or unprintable.
size_t PrintableLength(std::string_view text, Text kind) {
  const Character first = FirstCharacter(text);
  const auto range = absl::c_find_if(kUnprintable, [&](const auto& other) {
    return first.code <= other.last;
  });
  const bool allowed = range == kUnprintable.end() ||
                       first.code < range->first ||
                       (kind == Text::kProse && range->in_prose);
  return allowed ? first.length : 0;
}

std::string Escape(std::string_view text, Text kind) {
  std::string out;
  while (!text.empty()) {
    const size_t length = PrintableLength(text, kind);
    if (length != 0) out += text.substr(0, length);
    if (length == 0) out += absl::CHexEscape(ToAbsl(text.substr(0, 1)));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

// Returns at most the first `bytes` of `text`, without splitting a character.
std::string_view Head(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  const size_t fewest = bytes - std::min<size_t>(bytes, 3);
  while (bytes > fewest && ContinuesUtf8(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

}  // namespace

std::string ToString(CallSite site) {
  return site.line == 0 ? site.file : Cat(site.file, ":", site.line);
}

bool IsUtf8(std::string_view text) {
  for (size_t at = 0, length = 0; at < text.size(); at += length) {
    const bool is_ascii = static_cast<uint8_t>(text[at]) < 0x80;
    length = is_ascii ? 1 : FirstCharacter(text.substr(at)).length;
    if (length == 0) return false;
  }
  return true;
}

size_t Width(std::string_view text) {
  return static_cast<size_t>(
      absl::c_count_if(text, [](char c) { return !ContinuesUtf8(c); }));
}

size_t LineAt(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return static_cast<size_t>(std::count(before.begin(), before.end(), '\n')) +
         1;
}

std::string_view Trim(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

std::string Upper(std::string_view text) {
  std::string upper(text);
  absl::AsciiStrToUpper(&upper);
  return upper;
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  absl::AsciiStrToLower(&lower);
  return lower;
}

bool SameIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

std::string NameOfKey(std::string_view path) {
  std::string name(path);
  for (char& c : name) {
    if (c == '.' || c == '-') c = '_';
  }
  return name;
}

static bool IsSeparator(char c) { return c == '_' || c == '.' || c == '-'; }

bool KeyMatches(std::string_view path, std::string_view name) {
  for (size_t i = 0; i < path.size(); ++i, name.remove_prefix(1)) {
    if (i > 0 && !IsSeparator(path[i - 1]) &&
        absl::ascii_isupper(static_cast<unsigned char>(path[i])))
      ConsumePrefix(name, "_");
    if (name.empty() ||
        (IsSeparator(path[i])
             ? !IsSeparator(name[0])
             : !SameIgnoringCase(path.substr(i, 1), name.substr(0, 1))))
      return false;
  }
  return name.empty();
}

std::string LettersOf(std::string_view path) {
  std::string letters = Lower(path);
  letters.erase(std::remove_if(letters.begin(), letters.end(), IsSeparator),
                letters.end());
  return letters;
}

std::vector<std::string_view> SectionsOf(std::string_view name) {
  std::vector<std::string_view> sections;
  for (size_t end = 1; end + 1 < name.size(); ++end) {
    if (name[end] == '_') sections.push_back(name.substr(0, end));
  }
  return sections;
}

std::string Printable(std::string_view text) {
  return Escape(text, Text::kValue);
}

std::string PrintableKeepingLines(std::string_view text) {
  return absl::StrJoin(absl::StrSplit(ToAbsl(text), '\n'), "\n",
                       [](std::string* out, absl::string_view line) {
                         *out += Printable(ToStd(line));
                       });
}

std::string PrintableProse(std::string_view text) {
  return Escape(text, Text::kProse);
}

std::string ProseOnOneLine(std::string_view text) {
  return PrintableProse(
      absl::StrReplaceAll(ToAbsl(text), {{"\r\n", " "}, {"\n", " "}}));
}

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(ToAbsl(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string Quote(std::string_view text) {
  const std::string escaped =
      absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\\\"}, {"\"", "\\\""}});
  return Cat("\"", Printable(escaped), "\"");
}

std::string Shorten(std::string_view text, size_t bytes) {
  return Cat(Head(text, bytes), text.size() > bytes ? "..." : "");
}

std::string Excerpt(std::string_view text) {
  return Cat(Quote(Head(text, kExcerptBytes)),
             text.size() > kExcerptBytes ? "..." : "");
}

std::string QuoteName(std::string_view name, char quote) {
  // Given the whole name, CHexEscape would also escape a hex digit that follows
  // an escape.
  std::string out(1, quote);
  for (const char& byte : name.substr(0, kExcerptBytes))
    out += absl::CHexEscape({&byte, 1});
  return out + quote + (name.size() > kExcerptBytes ? "..." : "");
}

KNOBS_INTERNAL_END

// Helpers for text, and for messages that quote the user's text safely.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/attributes.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

// In Abseil 20220623 the two string views are different types.
inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}
template <typename Other>
const Other& ToAbsl(const Other& other) {
  return other;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
inline std::string_view ToStd(absl::string_view text) {
  return {text.data(), text.size()};
}

// absl::StrCat for both kinds of string view.
template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  return absl::StrCat(ToAbsl(pieces)...);
}

// With a literal prefix, each of these two becomes a few instructions.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline bool StartsWith(std::string_view text,
                                                    std::string_view prefix) {
  return text.size() >= prefix.size() &&
         (prefix.empty() ||
          std::memcmp(text.data(), prefix.data(), prefix.size()) == 0);
}

// Removes `prefix` from `text` if it is there, and says whether it was.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline bool ConsumePrefix(
    std::string_view& text, std::string_view prefix) {
  const bool found = StartsWith(text, prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

inline bool IsOneOf(std::string_view text,
                    std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

inline bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         text.substr(text.size() - suffix.size()) == suffix;
}

std::string ToString(CallSite site);                  // Line 0 is left out.
size_t Width(std::string_view text);                  // In UTF-8 characters.
size_t LineAt(std::string_view text, size_t offset);  // From 1.
bool IsUtf8(std::string_view text);
std::string_view Trim(std::string_view text);
bool SameIgnoringCase(std::string_view a, std::string_view b);

// Use these in place of Abseil's functions that return a new string. In C++23,
// g++ 12's std::string::resize_and_overwrite makes those leave junk at its end.
std::string Upper(std::string_view text);
std::string Lower(std::string_view text);
template <typename Texts>
std::string Join(const Texts& texts, const char* separator) {
  return absl::StrJoin(
      texts, separator,
      [](std::string* out, std::string_view text) { *out += text; });
}

// Returns the name that a file's key stands for, in which "." and "-" are "_".
std::string NameOfKey(std::string_view path);

// True if that is `name` in any case. A capital may also stand for "_" and
// itself, as in camelCase.
bool KeyMatches(std::string_view path, std::string_view name);

// Returns text that is the same for a name and all the keys that match it.
std::string LettersOf(std::string_view path);

// Returns the keys that a file may nest a name under: "a" and "a_b" for
// "a_b_c".
std::vector<std::string_view> SectionsOf(std::string_view name);

inline bool IsInWord(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
}

inline bool HasCapital(std::string_view text) {
  return std::any_of(text.begin(), text.end(), &absl::ascii_isupper);
}

// A key may have "." or "-" where a name has "_".
inline bool IsInKey(char c) { return IsInWord(c) || c == '.' || c == '-'; }

// True for any byte of a UTF-8 sequence except the first.
inline bool ContinuesUtf8(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

// Returns `text` on one line. Control characters, invisible ones and bytes that
// are not UTF-8 are escaped.
std::string Printable(std::string_view text);

// Like Printable, but keeps the line breaks.
std::string PrintableKeepingLines(std::string_view text);

// Like Printable, for what the program's author wrote. It keeps the special
// spaces and joiners that sentences in many languages have.
std::string PrintableProse(std::string_view text);

// Like PrintableProse, but a line break becomes a space.
std::string ProseOnOneLine(std::string_view text);

// Escapes printable text that goes between tags. It is not enough for an
// attribute.
std::string EscapeHtml(std::string_view text);

// Like Printable, but adds quotes around the text and escapes those inside it.
std::string Quote(std::string_view text);

// What stands in for a secret, and for a bad value.
inline constexpr std::string_view kSecretText = "<secret>";
inline constexpr std::string_view kErrorText = "<error>";

// A map that has this key, with the value true, is no edit but a whole value.
inline constexpr std::string_view kReplaceKey = "$replace";

// How much of a value, and of a message from the user's code, an error repeats.
inline constexpr size_t kExcerptBytes = 120;
inline constexpr size_t kMessageBytes = 4096;

// Cuts text that is longer than `bytes`, and ends it in "...".
std::string Shorten(std::string_view text, size_t bytes);

// Like Quote, but cuts long text short.
std::string Excerpt(std::string_view text);

// Like Excerpt, but escapes all non-ASCII bytes, so a look-alike letter shows.
std::string QuoteName(std::string_view name, char quote = '"');

KNOBS_INTERNAL_END

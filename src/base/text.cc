#include "base/text.h"

#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kExcerptBytes = 120;

// Returns the length of the control character that `text` starts with, or 0.
// Beyond ASCII, terminals obey U+0080 to U+009F.
size_t ControlLength(std::string_view text) {
  if (absl::ascii_iscntrl(static_cast<unsigned char>(text[0]))) return 1;
  return text.size() > 1 && text[0] == '\xc2' &&
                 (static_cast<unsigned char>(text[1]) & 0xe0U) == 0x80U
             ? 2
             : 0;
}

}  // namespace

std::string ToString(CallSite site) { return Cat(site.file, ":", site.line); }

std::string_view Trim(std::string_view text) {
  return ToStd(absl::StripAsciiWhitespace(ToAbsl(text)));
}

std::string Lower(std::string_view text) {
  return absl::AsciiStrToLower(ToAbsl(text));
}

bool SameIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t control = ControlLength(text);
    if (control == 0) out += text[0];
    if (control != 0) out += absl::CHexEscape(ToAbsl(text).substr(0, control));
    text.remove_prefix(control == 0 ? 1 : control);
  }
  return out;
}

std::string Quote(std::string_view text) {
  const std::string escaped =
      absl::StrReplaceAll(ToAbsl(text), {{"\\", "\\\\"}, {"\"", "\\\""}});
  return Cat("\"", Printable(escaped), "\"");
}

std::string Excerpt(std::string_view text) {
  if (text.size() <= kExcerptBytes) return Quote(text);
  size_t end = kExcerptBytes;
  while (end > 0 && ContinuesUtf8(text[end])) --end;
  return Cat(Quote(text.substr(0, end)), "...");
}

std::string QuoteName(std::string_view name) {
  // Given the whole name, CHexEscape would also escape a hex digit that follows
  // an escape.
  std::string out = "\"";
  for (const char& byte : name.substr(0, kExcerptBytes))
    out += absl::CHexEscape({&byte, 1});
  return out + (name.size() > kExcerptBytes ? "\"..." : "\"");
}

KNOBS_INTERNAL_END

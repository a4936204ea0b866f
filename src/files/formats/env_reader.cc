
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/read_file.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr const char* kExpands =
    "has a $ that a shell would expand; write ${NAME} for a variable, or put "
    "the value in single quotes";

constexpr const char* kEscapeInPath =
    "looks like a Windows path, but a \\ in it starts an escape; put it in "
    "single quotes, or use forward slashes";

bool IsSpaceOrTab(char c) { return c == ' ' || c == '\t'; }

// Removes and returns the characters at the start of `text` that pass `test`.
template <typename Test>
std::string_view TakeWhile(std::string_view& text, Test test) {
  const auto end = std::find_if_not(text.begin(), text.end(), test);
  const std::string_view taken =
      text.substr(0, static_cast<size_t>(end - text.begin()));
  text.remove_prefix(taken.size());
  return taken;
}

// Removes the rest of the line, and returns what it has before any comment.
std::string_view TakeToLineEnd(std::string_view& text) {
  const std::string_view line =
      TakeWhile(text, [](char c) { return c != '\n'; });
  return Trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// True if `text` begins with $NAME or $(.
bool BeginsExpansion(std::string_view text) {
  return text.size() > 1 && text[0] == '$' &&
         (absl::ascii_isalpha(static_cast<unsigned char>(text[1])) ||
          text[1] == '_' || text[1] == '(');
}

// `text` is the rest of a value that is not in single quotes.
void NoteDollar(std::string_view text, Assignment& assignment) {
  if (BeginsExpansion(text) || StartsWith(text, "\\$${"))
    assignment.flaw = kExpands;
  if (StartsWith(text, "\\${")) assignment.text += '$';
}

void TakeUnquoted(std::string_view& text, Assignment& assignment) {
  const std::string_view whole = text;
  std::string_view value = assignment.unquoted = TakeToLineEnd(text);
  // A shell and systemd join the next line after a backslash. Others do not.
  for (std::string_view line = value; EndsWith(line, "\\") &&
                                      line.end() == text.begin() &&
                                      text.size() > 1 && text[1] != '\n';) {
    assignment.flaw =
        "ends with a \\ that may join the next line; put the value in single "
        "quotes";
    text.remove_prefix(1);
    line = TakeToLineEnd(text);
    assignment.unquoted = whole.substr(0, whole.size() - text.size());
  }
  if (HasNoBreakSpaceAround(value)) assignment.flaw = kNoBreakSpace;
  if (IsWindowsPath(value) && value.find("\\$") != std::string_view::npos)
    assignment.flaw = kEscapeInPath;
  for (; !value.empty(); value.remove_prefix(1)) {
    NoteDollar(value, assignment);
    if (StartsWith(value, "\\$")) value.remove_prefix(1);
    assignment.text += value[0];
  }
}

// `text` begins with the opening quote. Returns false if nothing closes it, or
// only what looks like the opening quote of a later line.
bool TakeQuoted(std::string_view& text, Assignment& assignment) {
  constexpr std::string_view kEscapes = "nrt\"\\$";
  constexpr std::string_view kEscaped = "\n\r\t\"\\$";
  const std::string_view whole = text;
  const char quote = text.front();
  assignment.is_literal = quote == '\'';
  const bool is_path = IsWindowsPath(text.substr(1, text.find(quote, 1) - 1));
  for (text.remove_prefix(1); !text.empty() && text[0] != quote;
       text.remove_prefix(1)) {
    if (quote == '"') NoteDollar(text, assignment);
    const size_t escape = quote == '"' && text[0] == '\\' && text.size() > 1
                              ? kEscapes.find(text[1])
                              : std::string_view::npos;
    if (escape == std::string_view::npos) {
      assignment.text += text[0];
    } else {
      if (is_path) assignment.flaw = kEscapeInPath;
      assignment.text += kEscaped[escape];
      text.remove_prefix(1);
    }
  }
  if (text.empty()) return false;
  text.remove_prefix(1);
  const std::string_view quoted = whole.substr(0, whole.size() - text.size());
  assignment.unquoted = TakeToLineEnd(text);
  if (assignment.unquoted.empty()) return true;
  assignment.flaw = "has text after its closing quote";
  return quoted.find('\n') == std::string_view::npos;
}

// Takes one line, or several if a quoted value spans them, up to the newline.
// Returns what is wrong with the syntax, or null.
const char* TakeStatement(std::string_view& text, Assignment& assignment) {
  TakeWhile(text, IsSpaceOrTab);
  if (text.empty() || text[0] == '\n' || text[0] == '#' || text[0] == ';') {
    TakeToLineEnd(text);
    return nullptr;
  }
  const bool exported =
      ConsumePrefix(text, "export ") || ConsumePrefix(text, "export\t");
  TakeWhile(text, IsSpaceOrTab);
  const std::string_view name = TakeWhile(text, IsInKey);
  const std::string_view after_name = text;
  TakeWhile(text, IsSpaceOrTab);
  if (name.empty() || !ConsumePrefix(text, "=")) {
    text = after_name;
    if (!TakeToLineEnd(text).empty())
      return "expected NAME=value, or a comment that starts with #";
    if (!exported) assignment.name = name;
    assignment.is_bare = true;
    return nullptr;
  }
  assignment.name = name;
  std::string_view value = text;
  TakeWhile(value, IsSpaceOrTab);
  if (!StartsWith(value, "\"") && !StartsWith(value, "'")) {
    TakeUnquoted(text, assignment);
    const size_t space = assignment.text.find_first_of(" \t");
    if (exported && assignment.text.find('=', space) != std::string::npos)
      assignment.flaw =
          "is followed by a second assignment; give each its own line";
    return nullptr;
  }
  text = value;
  return TakeQuoted(text, assignment) ? nullptr : "a quote is never closed";
}

}  // namespace

absl::Status ReadEnvFile(
    std::string_view text,
    absl::FunctionRef<const char*(const Assignment&)> take) {
  const std::string with_newlines =
      absl::StrReplaceAll(ToAbsl(text), {{"\r\n", "\n"}});
  text = with_newlines;
  if (const size_t lone = text.find('\r'); lone != std::string_view::npos) {
    return ErrorAt(LineAt(text, lone),
                   "a carriage return has no newline after it; save the file "
                   "with LF or CRLF");
  }
  for (size_t line = 1; !text.empty(); ConsumePrefix(text, "\n")) {
    const std::string_view start = text;
    Assignment assignment = {{}, static_cast<int>(line)};
    const char* error = TakeStatement(text, assignment);
    if (!IsUtf8(assignment.text)) assignment.flaw = kNotUtf8;
    if (error == nullptr && !assignment.name.empty()) error = take(assignment);
    if (error != nullptr) return ErrorAt(line, error);
    line += LineAt(start, start.size() - text.size());
  }
  return absl::OkStatus();
}

KNOBS_INTERNAL_END

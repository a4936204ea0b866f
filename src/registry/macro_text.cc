#include "registry/macro_text.h"

#include <algorithm>
#include <cstddef>
#include <string>

#include "absl/strings/ascii.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Removes and returns the string literal that `text` starts with, or else its
// first character.
std::string_view TakePiece(std::string_view& text) {
  size_t last = 0;
  if (text[0] == '"') {
    // A quote ends the literal unless an odd number of backslashes precede it.
    do {
      last = std::min(text.find('"', last + 1), text.size());
    } while (last < text.size() &&
             (last - text.find_last_not_of('\\', last - 1)) % 2 == 0);
  }
  const std::string_view piece = text.substr(0, last + 1);
  text.remove_prefix(piece.size());
  return piece;
}

// These two remove what they name from the start of `text`, and say whether it
// was there. Adjacent string literals count as one.
bool ConsumeString(std::string_view& text) {
  if (!StartsWith(text, "\"")) return false;
  do {
    TakePiece(text);
    ConsumePrefix(text, " ");
  } while (StartsWith(text, "\""));
  return true;
}

bool ConsumeNumber(std::string_view& text) {
  const size_t first = StartsWith(text, "-") ? 1 : 0;
  size_t end = first;
  for (; end < text.size(); ++end) {
    const auto c = static_cast<unsigned char>(text[end]);
    if (absl::ascii_isdigit(c)) continue;
    if (end == first) return false;
    const bool is_exponents_sign = c == '-' && text[end - 1] == 'e';
    if (!absl::ascii_isalpha(c) && c != '.' && c != '\'' && !is_exponents_sign)
      break;
  }
  text.remove_prefix(end);
  return true;
}

std::string Compact(std::string_view arguments) {
  std::string out;
  while (!arguments.empty()) {
    const std::string_view piece = TakePiece(arguments);
    if (piece != " ") out += piece;
  }
  return out.substr(0, out.find_last_not_of(',') + 1);
}

// Returns the text after ".aliases", or nothing.
std::string_view AfterAliases(std::string_view arguments) {
  if (arguments.find(".aliases") == std::string_view::npos) return {};
  while (!arguments.empty() && !ConsumePrefix(arguments, ".aliases")) {
    TakePiece(arguments);
  }
  return arguments;
}

}  // namespace

bool SameArguments(std::string_view a, std::string_view b) {
  return a == b || Compact(a) == Compact(b);
}

[[gnu::flatten]] bool AreLiterals(std::string_view arguments) {
  return (ConsumePrefix(arguments, "false") ||
          ConsumePrefix(arguments, "true") || ConsumeString(arguments) ||
          ConsumeNumber(arguments) ||
          ConsumePrefix(arguments, "std::nullopt")) &&
         ConsumePrefix(arguments, ",") && ConsumeString(arguments) &&
         arguments.empty();
}

bool SetsAliases(std::string_view arguments) {
  return !AfterAliases(arguments).empty();
}

std::vector<std::string_view> LiteralAliases(std::string_view arguments) {
  std::vector<std::string_view> aliases;
  for (std::string_view rest = AfterAliases(arguments); !rest.empty();) {
    const std::string_view piece = TakePiece(rest);
    if (piece.size() > 2) {
      aliases.push_back(piece.substr(1, piece.size() - 2));
    } else if (piece.find_first_not_of(" ={,") != std::string_view::npos) {
      break;
    }
  }
  return aliases;
}

KNOBS_INTERNAL_END

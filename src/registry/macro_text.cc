#include "registry/macro_text.h"

#include <cstddef>
#include <string>

#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Removes and returns the string literal that `text` starts with, or else its
// first character.
std::string_view TakePiece(std::string_view& text) {
  size_t last = 0;
  if (text[0] == '"') {
    for (last = 1; last < text.size() && text[last] != '"'; ++last) {
      if (text[last] == '\\') ++last;
    }
  }
  const std::string_view piece = text.substr(0, last + 1);
  text.remove_prefix(piece.size());
  return piece;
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

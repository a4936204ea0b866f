#include "files/expansion.h"

#include <utility>

#include "base/errors.h"
#include "base/read_file.h"
#include "base/text.h"
#include "core/naming.h"

KNOBS_INTERNAL_BEGIN
namespace {

// What each variable behind a value counts for, besides its text.
constexpr size_t kNameBytes = 64;

struct Reference {
  std::string_view name;
  std::optional<std::string_view> fallback;
};

// Removes the reference that `text` starts with, unless it is malformed.
std::optional<Reference> TakeReference(std::string_view& text) {
  if (!ConsumePrefix(text, "${")) return std::nullopt;
  const size_t end = text.find_first_of("{}");
  if (end == std::string_view::npos || text[end] != '}') return std::nullopt;
  const std::string_view inside = text.substr(0, end);
  const size_t sign = inside.find(":-");
  const std::string_view name = inside.substr(0, sign);
  if (!IsIdentifier(name)) return std::nullopt;
  text.remove_prefix(end + 1);
  if (sign == std::string_view::npos) return Reference{name, std::nullopt};
  return Reference{name, inside.substr(sign + 2)};
}

}  // namespace

std::string_view OnlyVariableIn(std::string_view text) {
  const std::optional<Reference> reference = TakeReference(text);
  return reference && text.empty() ? reference->name : "";
}

std::optional<Expansion> Expander::Find(const std::string& name) {
  std::optional<Expansion> found;
  if (std::optional<std::string> text = variables_.Get(name)) {
    found = {*std::move(text)};
  } else if (const auto line = assigned.find(name); line != assigned.end()) {
    found = line->second;
  }
  if (found && !found->text.empty()) found->variables.insert(name);
  return found;
}

absl::StatusOr<Expansion> Expander::Expand(std::string_view text,
                                           bool is_secret) {
  const bool shows_names = !is_secret || !OnlyVariableIn(text).empty();
  Expansion out;
  for (size_t at = 0; (at = text.find("${")) != std::string_view::npos;) {
    out.text += text.substr(0, at);
    if (at > 0 && text[at - 1] == '$') {
      out.text += '{';
      text.remove_prefix(at + 2);
      continue;
    }
    text.remove_prefix(at);
    const std::optional<Reference> reference = TakeReference(text);
    if (!reference.has_value()) {
      return InvalidArgument(
          "it has a ${ that starts neither ${NAME} nor ${NAME:-text}; to keep "
          "it, write $${ or put the value in single quotes");
    }
    std::optional<Expansion> found = Find(std::string(reference->name));
    if (reference->fallback && (!found || found->text.empty()))
      found = {std::string(*reference->fallback)};
    if (!found.has_value()) {
      return InvalidArgument(Cat(
          "it uses ",
          shows_names ? "the variable " + QuoteName(reference->name) + ", which"
                      : "a variable that",
          " is not set; set it, write ${NAME:-text} for a default, or put the "
          "value in single quotes to keep the text"));
    }
    added_bytes_ += found->text.size() + kNameBytes * found->variables.size();
    if (added_bytes_ > kMaxFileBytes)
      return About("what the source's variables add", TooLarge(kMaxFileBytes));
    out.text += found->text;
    out.variables.merge(found->variables);
  }
  out.text += text;
  return out;
}

KNOBS_INTERNAL_END

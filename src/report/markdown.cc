#include "report/markdown.h"

#include <algorithm>
#include <cstddef>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string EscapeMarkup(std::string_view text) {
  const auto in_word = [&](size_t i) {
    return i < text.size() &&
           absl::ascii_isalnum(static_cast<unsigned char>(text[i]));
  };
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool markup =
        std::string_view("\\`*[]|~$").find(c) != std::string_view::npos ||
        (c == '_' && !(in_word(i - 1) && in_word(i + 1)));
    out += Cat(markup ? "\\" : "", text.substr(i, 1));
  }
  return EscapeHtml(out);
}

// An escaped ":" or "." keeps GitHub from finding a URL.
std::string WithoutLinks(std::string_view text) {
  return absl::StrReplaceAll(EscapeMarkup(text),
                             {{"://", "\\://"}, {"www.", "www\\."}});
}

// Leaves out the punctuation of the sentence that the URL is in.
std::string_view UrlAtStartOf(std::string_view text) {
  std::string_view url = text.substr(0, text.find_first_of("\"<>`\\"));
  const auto closes_more = [&](char open, char close) {
    return url.back() == close &&
           absl::c_count(url, close) > absl::c_count(url, open);
  };
  while (absl::StrContains(".,:;!?'*", url.back()) || closes_more('(', ')') ||
         closes_more('[', ']')) {
    url.remove_suffix(1);
  }
  return url;
}

// GitHub makes a link of a bare URL, with any escapes in it as they stand. So a
// URL in a word that needs escapes is written as an explicit link.
std::string EscapeWord(std::string_view word) {
  if (EscapeMarkup(word) == word) return std::string(word);
  const size_t start = std::min(word.find("http://"), word.find("https://"));
  if (start == std::string_view::npos) return WithoutLinks(word);
  const std::string_view url = UrlAtStartOf(word.substr(start));
  // A "!" before the link would make it an image.
  return Cat(
      absl::StrReplaceAll(WithoutLinks(word.substr(0, start)), {{"!", "\\!"}}),
      "[", WithoutLinks(url), "](<", EscapeMarkup(url), ">)",
      WithoutLinks(word.substr(start + url.size())));
}

}  // namespace

std::string Markdown(std::string_view text) {
  const std::string line = ProseOnOneLine(text);
  return absl::StrJoin(absl::StrSplit(line, ' '), " ",
                       [](std::string* out, absl::string_view word) {
                         *out += EscapeWord(ToStd(word));
                       });
}

KNOBS_INTERNAL_END

#include "core/doubtful_text.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/warnings.h"
#include "value/format.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// True if a number in `text`, such as 0644, would have another value in octal.
bool HasOctal(std::string_view text) {
  if (text.size() < 3 || text.find('0') == kNotFound) return false;
  for (absl::string_view number : absl::StrSplit(ToAbsl(text), ',')) {
    number.remove_prefix(number.find_last_of("=:") + 1);  // A map's key.
    number = number.substr(0, number.find_last_not_of(" \t\r\n]}\"") + 1);
    number.remove_prefix(
        std::min(number.find_first_not_of(" \t\r\n[\"+-"), number.size()));
    const size_t zeros = number.find_first_not_of('0');
    if (zeros != 0 && zeros != kNotFound && number.size() - zeros > 1 &&
        number.find_first_not_of("01234567") == kNotFound) {
      return true;
    }
  }
  return false;
}

bool IsQuoted(std::string_view text) {
  return text.size() > 1 && text.front() == text.back() &&
         (text.front() == '"' || text.front() == '\'');
}

// True for text such as [a,b] and ['a'], but not for [::1],[::2].
bool KeepsBrackets(const Type& type, std::string_view text) {
  const bool looks_like_list =
      StartsWith(text, "[\"") || StartsWith(text, "['") ||
      (StartsWith(text, "[") && text.find(']') == text.size() - 1 &&
       text.find(',') != kNotFound);
  return looks_like_list &&
         !(IsSurelyBracketed(text) && SplitBracketed(type, text));
}

const char* Doubt(const Domain& domain, std::string_view text,
                  const Origin& origin) {
  const ItemType& item = *domain.type->item;
  if (IsInteger(item.kind) && !IsQuantity(&item) && HasOctal(text)) {
    return "is read as decimal, in spite of the 0 in front; for octal, write "
           "0o";
  }
  if (origin.SameSource({kFromVariable}) && IsQuoted(Trim(text))) {
    return "keeps its quote marks, as a part of the value";
  }
  if (IsList(*domain.type) && IsFreeString(domain) &&
      KeepsBrackets(*domain.type, Trim(text))) {
    return R"(keeps its brackets, as a part of the items; write a,b or ["a", "b"])";
  }
  return nullptr;
}

}  // namespace

void WarnOfDoubtfulText(const Entry& entry, std::string_view text,
                        const Origin& origin) {
  const char* doubt = Doubt(entry.domain(), text, origin);
  if (doubt == nullptr) return;
  const std::string rest = Cat(" from ", origin.ToString(), " ", doubt);
  WarnOnce(
      Cat(entry.name, ": ", entry.secret() ? kSecretText : Excerpt(text), rest),
      Cat(entry.id, " ", origin.name, " ", doubt));
}

KNOBS_INTERNAL_END

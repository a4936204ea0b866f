#include "base/suggestions.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/match.h"
#include "base/errors.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kMaxSuggestions = 3;
constexpr size_t kMaxSlips = 3;

bool WithinSlips(std::string_view a, std::string_view b, size_t slips) {
  if (a.size() > b.size() + slips || b.size() > a.size() + slips) return false;
  while (!a.empty() && !b.empty() && Fold(a[0]) == Fold(b[0])) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return true;
  if (slips-- == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 &&
                       Fold(a[0]) == Fold(b[1]) && Fold(a[1]) == Fold(b[0]);
  return (swapped && WithinSlips(a.substr(2), b.substr(2), slips)) ||
         WithinSlips(a.substr(1), b.substr(1), slips) ||
         WithinSlips(a.substr(1), b, slips) ||
         WithinSlips(a, b.substr(1), slips);
}

std::vector<std::string_view> Nearest(
    std::string_view given, const std::vector<std::string_view>& known) {
  std::vector<std::string_view> found;
  const size_t most = std::clamp<size_t>(given.size() / 3, 1, kMaxSlips);
  for (size_t slips = 0; slips <= most && found.empty(); ++slips) {
    for (const std::string_view name : known) {
      if (WithinSlips(given, name, slips)) found.push_back(name);
    }
  }
  if (!found.empty()) return found;

  // The user may have left out a prefix, such as "app_".
  const std::string suffix = Cat("_", given);
  for (const std::string_view name : known) {
    if (absl::EndsWithIgnoreCase(ToAbsl(name), suffix)) found.push_back(name);
  }
  return found;
}

}  // namespace

bool WithinOneSlip(std::string_view a, std::string_view b) {
  return WithinSlips(a, b, 1);
}

std::string DidYouMean(std::string_view given,
                       const std::vector<std::string_view>& known,
                       std::string_view prefix) {
  std::vector<std::string_view> found = Nearest(given, known);
  std::sort(found.begin(), found.end());
  found.resize(std::min(found.size(), kMaxSuggestions));
  std::string hint;
  for (const std::string_view name : found) {
    hint += Cat(hint.empty() ? "; did you mean " : " or ", prefix, name);
  }
  return hint.empty() ? hint : hint + "?";
}

absl::Status UnknownOption(std::string_view name,
                           const std::vector<std::string_view>& known) {
  return NotFound(
      Cat("unknown option ", QuoteName(name), DidYouMean(name, known)));
}

KNOBS_INTERNAL_END

// There is one measure of nearness, WithinEdits. TypoFinder is an index in
// front of it, by the symmetric delete algorithm: two names that are one edit
// apart become equal once each has lost at most one character.

#include "base/typos.h"

#include <algorithm>
#include <utility>

#include "absl/numeric/bits.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/errors.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kShortestTypo = 5;

// When names are compared, case does not count, nor does "-" or "." for "_".
char Fold(char c) {
  return c == '-' || c == '.'
             ? '_'
             : absl::ascii_tolower(static_cast<unsigned char>(c));
}

constexpr size_t kMaxSuggestions = 3;
constexpr size_t kMaxEdits = 3;

// An edit is a character added, dropped or changed, or two neighbours swapped.
bool WithinEdits(std::string_view a, std::string_view b, size_t edits) {
  if (a.size() > b.size() + edits || b.size() > a.size() + edits) return false;
  while (!a.empty() && !b.empty() && Fold(a[0]) == Fold(b[0])) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return true;
  if (edits-- == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 &&
                       Fold(a[0]) == Fold(b[1]) && Fold(a[1]) == Fold(b[0]);
  return (swapped && WithinEdits(a.substr(2), b.substr(2), edits)) ||
         WithinEdits(a.substr(1), b.substr(1), edits) ||
         WithinEdits(a.substr(1), b, edits) ||
         WithinEdits(a, b.substr(1), edits);
}

std::vector<std::string_view> Nearest(
    std::string_view given, const std::vector<std::string_view>& known) {
  std::vector<std::string_view> found;
  const size_t most = std::clamp<size_t>(given.size() / 3, 1, kMaxEdits);
  for (size_t edits = 0; edits <= most && found.empty(); ++edits) {
    for (const std::string_view name : known) {
      if (WithinEdits(given, name, edits)) found.push_back(name);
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

// Calls `use` with a hash of `name`, and of `name` less each character in turn.
// The hash is a polynomial, so each follows from the last in one step.
template <typename Use>
void ForEachForm(std::string_view name, Use use) {
  constexpr uint64_t kBase = 0x9e3779b97f4a7c15U;
  const auto at = [&](size_t i) {
    return static_cast<uint64_t>(Fold(name[i]));
  };
  uint64_t hash = 0;
  for (size_t i = name.size() - 1; i > 0; --i) hash = (hash + at(i)) * kBase;
  use((hash + at(0)) * kBase);
  use(hash);
  uint64_t power = kBase;
  for (size_t i = 1; i < name.size(); ++i, power *= kBase) {
    const uint64_t difference = at(i - 1) - at(i);
    if (difference != 0) use(hash += difference * power);
  }
}

size_t Index(char c) { return static_cast<unsigned char>(Fold(c)); }

}  // namespace

TypoFinder::TypoFinder(std::vector<std::string_view> given)
    : given_(std::move(given)) {
  for (const std::string_view name : given_) {
    if (name.size() < kShortestTypo) continue;
    const uint64_t lengths =
        absl::rotl(uint64_t{7}, static_cast<int>((name.size() - 1) % 64));
    by_first_[Index(name.front())] |= lengths;
    by_last_[Index(name.back())] |= lengths;
  }
}

uint32_t& TypoFinder::Bucket(uint64_t hash) {
  return buckets_[(hash >> 32U) & (buckets_.size() - 1)];
}

void TypoFinder::MakeTable() {
  forms_.resize(1);
  for (uint32_t i = 0; i < given_.size(); ++i) {
    if (given_[i].size() < kShortestTypo) continue;
    ForEachForm(given_[i],
                [&](uint64_t hash) { forms_.push_back({hash, i, 0}); });
  }
  buckets_.resize(absl::bit_ceil(8 * forms_.size()));
  for (uint32_t i = 1; i < forms_.size(); ++i) {
    forms_[i].next = std::exchange(Bucket(forms_[i].hash), i);
  }
}

void TypoFinder::Find(std::string_view known,
                      absl::FunctionRef<void(size_t)> found) {
  if (known.size() < kShortestTypo) return;
  const uint64_t lengths =
      by_first_[Index(known.front())] | by_last_[Index(known.back())];
  if ((lengths >> known.size() % 64 & 1U) == 0) return;
  if (forms_.empty()) MakeTable();
  ForEachForm(known, [&](uint64_t hash) {
    for (uint32_t i = Bucket(hash); i != 0; i = forms_[i].next) {
      const Form& form = forms_[i];
      if (form.hash == hash && WithinEdits(given_[form.given], known, 1))
        found(form.given);
    }
  });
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

// Two names that are one slip apart become equal once each has lost at most one
// character. So the given names go into a hash table under every such form.

#include "base/typos.h"

#include <utility>

#include "absl/numeric/bits.h"
#include "base/suggestions.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kShortestTypo = 5;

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
      if (form.hash == hash && WithinOneSlip(given_[form.given], known))
        found(form.given);
    }
  });
}

void FindTypos(const std::vector<std::string_view>& given,
               const std::vector<std::string_view>& known,
               const std::function<void(size_t, std::string_view)>& found) {
  TypoFinder finder(given);
  for (const std::string_view name : known)
    finder.Find(name, [&](size_t i) { found(i, name); });
}

KNOBS_INTERNAL_END

// Two names that are one slip apart become equal once each has lost at most one
// character. So the given names go into a hash table under every such form.

#include "base/typos.h"

#include <array>
#include <cstdint>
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

// One slip changes the length by at most one, and cannot touch both ends. That
// rules out most names at once.
class Ends {
 public:
  void Add(std::string_view name) {
    const uint64_t lengths =
        absl::rotl(uint64_t{7}, static_cast<int>((name.size() - 1) % 64));
    by_first_[Index(name.front())] |= lengths;
    by_last_[Index(name.back())] |= lengths;
  }
  bool MayBeNear(std::string_view name) const {
    const uint64_t lengths =
        by_first_[Index(name.front())] | by_last_[Index(name.back())];
    return (lengths >> name.size() % 64 & 1U) != 0;
  }

 private:
  static size_t Index(char c) { return static_cast<unsigned char>(Fold(c)); }

  // For each character, one bit for each length that is near.
  std::array<uint64_t, 256> by_first_{};
  std::array<uint64_t, 256> by_last_{};
};

struct Form {
  uint64_t hash;
  uint32_t given;  // The name's index.
  uint32_t next;   // The next form in the same bucket, or 0.
};

}  // namespace

void FindTypos(const std::vector<std::string_view>& given,
               const std::vector<std::string_view>& known,
               const std::function<void(size_t, std::string_view)>& found) {
  std::vector<Form> forms(1);
  Ends ends;
  for (uint32_t i = 0; i < given.size(); ++i) {
    if (given[i].size() < kShortestTypo) continue;
    ends.Add(given[i]);
    ForEachForm(given[i],
                [&](uint64_t hash) { forms.push_back({hash, i, 0}); });
  }
  if (forms.size() == 1) return;
  std::vector<uint32_t> buckets(absl::bit_ceil(8 * forms.size()));
  const auto bucket = [&](uint64_t hash) -> uint32_t& {
    return buckets[(hash >> 32U) & (buckets.size() - 1)];
  };
  for (uint32_t i = 1; i < forms.size(); ++i) {
    forms[i].next = std::exchange(bucket(forms[i].hash), i);
  }
  for (const std::string_view name : known) {
    if (name.size() < kShortestTypo || !ends.MayBeNear(name)) continue;
    ForEachForm(name, [&](uint64_t hash) {
      for (uint32_t i = bucket(hash); i != 0; i = forms[i].next) {
        const Form& form = forms[i];
        if (form.hash == hash && WithinOneSlip(given[form.given], name)) {
          found(form.given, name);
        }
      }
    });
  }
}

KNOBS_INTERNAL_END

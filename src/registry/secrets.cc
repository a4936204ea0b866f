#include "registry/secrets.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "thread/override_stack.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A shorter secret may be in a message by chance, and replacing it there would
// reveal it. So a short secret counts only if the user's code was given it or
// read it, and then the whole message goes.
constexpr size_t kShortestReplaced = 6;

struct Secrets {
  void Add(const Domain& domain, const Value& value, bool was_seen) {
    if (!domain.secret) return;
    AddText(ToText(domain, value), was_seen);
    // The user's code sees a quantity as its count, and may print a float as a
    // stream does.
    if (IsQuantity(value.type) && IsInteger(value.kind))
      AddText(Cat(Decode<int64_t>(value)), was_seen);
    if (value.kind == Kind::kFloat) {
      const auto number = Decode<double>(value);
      AddText(Cat(number), was_seen);
      AddText(ToText({&kType<double>}, Encode(number)), was_seen);
    }
    for (ItemReader items(value); const Value* item = items.Next();) {
      AddText(std::string(items.key()), was_seen);
      Add(domain, *item, was_seen);
    }
  }

  void AddText(std::string text, bool was_seen) {
    if (!text.empty() && (was_seen || text.size() >= kShortestReplaced) &&
        absl::StrContains(message, text)) {
      if (text.size() < kShortestReplaced) shows_short_secret = true;
      replacements.emplace_back(std::move(text), kSecretText);
    }
  }

  absl::string_view message;
  std::vector<std::pair<std::string, std::string>> replacements{};
  bool shows_short_secret = false;
};

bool WasRead(const Domain& domain) {
  const auto noted = UserCodeScope::Innermost()->noted();
  return noted.size() == UserCodeScope::kMostNoted ||
         absl::c_any_of(noted, [&](const Entry* entry) {
           return entry->name == domain.name;
         });
}

}  // namespace

absl::Status HideSecrets(const absl::Status& error,
                         absl::Span<const ValueUnderTest> values) {
  auto in_force = VisibleOverrides();
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : GetRegistry().secrets) {
      const State& state = entry->state();
      if (!state.retired) in_force.push_back(entry->Winner(state));
    }
  }
  Secrets secrets = {error.message()};
  for (const LayerPtr& layer : in_force) {
    const Domain& domain = layer->entry.domain();
    secrets.Add(domain, layer->value, WasRead(domain));
  }
  for (const auto& [domain, value] : values) {
    secrets.Add(domain, value, WasRead(domain));
  }
  if (secrets.shows_short_secret) {
    return Reword(error, "the reason is hidden, because it may show a secret");
  }
  const std::string hidden =
      absl::StrReplaceAll(error.message(), secrets.replacements);
  return Reword(error, Printable(Shorten(hidden, kMessageBytes)));
}

KNOBS_INTERNAL_END

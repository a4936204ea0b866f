#include "core/validation.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "core/registry.h"
#include "thread/override_stack.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN

UserCodeScope::UserCodeScope(Running what, const Entry* option,
                             Scenario* values)
    : running(what),
      scenario(values),
      option_(option),
      outer_(ThisThread().user_code) {
  SignalFence();
  ThisThread().user_code = this;
}

UserCodeScope::~UserCodeScope() {
  ThisThread().user_code = outer_;
  SignalFence();
}

absl::Status UserCodeScope::CheckMayWrite() {
  if (ThisThread().user_code == nullptr) return absl::OkStatus();
  return FailedPrecondition(
      "a default, parser, check, validator or rule may read options, but not "
      "change them");
}

bool UserCodeScope::IsRunning(Running what, const Entry& option) {
  const UserCodeScope* at = ThisThread().user_code;
  while (at != nullptr && (at->running != what || at->option_ != &option))
    at = at->outer_;
  return at != nullptr;
}

void UserCodeScope::Record(const Reading& reading) {
  if (running == Running::kCheck && !reading.entry->secret()) return;
  for (const Reading& earlier : reads) {
    if (earlier.entry == reading.entry &&
        earlier.overrides == reading.overrides)
      return;
  }
  overflowed = reads.size() == reads.capacity();
  if (!overflowed) reads.push_back(reading);
}

namespace {

// A shorter secret may be in a message by chance, and replacing it there would
// reveal it. So a short secret counts only if the user's code was given it or
// read it, and then the whole message goes.
constexpr size_t kShortestReplaced = 6;

struct Secrets {
  // Adds the secrets that the user's code could have read.
  void AddReadable(absl::Span<const LayerPtr> proposed) {
    std::vector<LayerPtr> layers = VisibleOverrides();
    layers.insert(layers.end(), proposed.begin(), proposed.end());
    {
      const MutexLock lock(registry_mutex);
      for (Entry* entry : EntriesLocked()) {
        if (entry->secret() && !entry->retired())
          layers.push_back(entry->winner());
      }
    }
    const UserCodeScope& scope = *UserCodeScope::Current();
    for (const LayerPtr& layer : layers) {
      const auto is_its = [&](const Reading& read) {
        return read.entry == &layer->entry;
      };
      Add(layer->entry.domain(), layer->value,
          scope.overflowed || absl::c_any_of(scope.reads, is_its));
    }
  }

  void Add(const Domain& domain, const Value& value, bool was_seen) {
    if (!domain.secret) return;
    AddText(value.has_items() ? ToText(domain, value) : ItemText(domain, value),
            was_seen);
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
      if (!IsRecord(*domain.type)) AddText(std::string(items.key()), was_seen);
      Add(domain.Inside(items.key()), *item, was_seen);
    }
  }

  void AddText(std::string text, bool was_seen) {
    if (!text.empty() && (was_seen || text.size() >= kShortestReplaced) &&
        absl::StrContains(message, text)) {
      if (text.size() < kShortestReplaced) shows_short_secret = true;
      replacements.emplace_back(std::move(text), kSecretText);
    }
  }

  absl::Status TakeOutOf(const absl::Status& error) const {
    if (shows_short_secret)
      return Reword(error,
                    "the reason is hidden, because it may show a secret");
    const std::string hidden = absl::StrReplaceAll(message, replacements);
    return Reword(error, Printable(Shorten(hidden, kMessageBytes)));
  }

  absl::string_view message;
  std::vector<std::pair<std::string, std::string>> replacements{};
  bool shows_short_secret = false;
};

}  // namespace

absl::Status HideSecrets(const absl::Status& error,
                         absl::Span<const LayerPtr> layers) {
  Secrets secrets = {error.message()};
  secrets.AddReadable(layers);
  return secrets.TakeOutOf(error);
}

// True if the user's code runs while a value is parsed.
static bool HasUserCode(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  return item.parse != nullptr || item.fields != nullptr;
}

static absl::StatusOr<Value> ValidateInScope(const Domain& domain,
                                             const Input& input,
                                             bool runs_check, Faults& faults) {
  const UserCodeScope scope;
  absl::StatusOr<Value> value =
      Validate(domain, input, UserCheck::kSkip, &faults);
  for (size_t i = 0; i < faults.size() && HasUserCode(domain); ++i)
    faults[i].reason = HideSecrets(faults[i].reason);
  if (value.ok() && runs_check && !IsEdit(*value)) {
    if (const absl::Status error = RunCheck(*domain.limits, *value);
        !error.ok()) {
      Secrets secrets = {error.message()};
      secrets.AddReadable({});
      secrets.Add(domain, *value, /*was_seen=*/true);
      faults = {FaultOf(domain, input, secrets.TakeOutOf(error))};
    }
  }
  if (!scope.error.ok()) faults = {FaultOf(domain, input, scope.error)};
  return value;
}

absl::StatusOr<Value> ValidateFrom(const Domain& domain, const Input& input,
                                   const Origin& origin, UserCheck check) {
  const bool runs_check = check == UserCheck::kRun && domain.limits->check;
  Faults faults;
  absl::StatusOr<Value> value =
      runs_check || HasUserCode(domain)
          ? ValidateInScope(domain, input, runs_check, faults)
          : Validate(domain, input, UserCheck::kSkip, &faults);
  if (!faults.empty()) {
    value = BadValue(domain.name, faults, [&](int line) {
      Origin there = origin;
      if (line != 0 && origin.line() != 0) there.site.line = line;
      return there.ToString();
    });
  }
  return value;
}

absl::Status RunCheck(const Layer& layer) {
  if (!layer.entry.limits().check || IsEdit(layer.value))
    return absl::OkStatus();
  return ValidateFrom(layer.entry.domain(), Input::Of(layer.value),
                      layer.origin, UserCheck::kRun)
      .status();
}

KNOBS_INTERNAL_END

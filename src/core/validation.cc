#include "core/validation.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "core/registry.h"
#include "thread/override_stack.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

UserCodeScope::UserCodeScope(Running what, const Entry* option,
                             Scenario* values)
    : running(what),
      scenario(values),
      option_(option),
      outer_(this_thread.user_code) {
  SignalFence();
  this_thread.user_code = this;
}

UserCodeScope::~UserCodeScope() {
  this_thread.user_code = outer_;
  SignalFence();
}

absl::Status UserCodeScope::CheckMayWrite() {
  if (this_thread.user_code == nullptr) return absl::OkStatus();
  return FailedPrecondition(
      "a default, parser, check or rule may read options, but not change them");
}

bool UserCodeScope::IsRunning(Running what, const Entry& option) {
  const UserCodeScope* at = this_thread.user_code;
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

static absl::StatusOr<Value> ValidateInScope(const Domain& domain,
                                             const Input& input,
                                             bool runs_check) {
  const UserCodeScope scope;
  absl::StatusOr<Value> value = Validate(domain, input, UserCheck::kSkip);
  if (!value.ok() && domain.type->item->parse != nullptr)
    value = HideSecrets(value.status());
  if (value.ok() && runs_check) {
    if (const absl::Status error = domain.spec->check(*value); !error.ok()) {
      Secrets secrets = {error.message()};
      secrets.AddReadable({});
      secrets.Add(domain, *value, /*was_seen=*/true);
      value = secrets.TakeOutOf(error);
    }
  }
  if (!scope.error.ok()) value = scope.error;
  return value;
}

absl::StatusOr<Value> ValidateFrom(const Domain& domain, const Input& input,
                                   const Origin& origin, UserCheck check) {
  const bool runs_check = check == UserCheck::kRun && domain.spec->check;
  absl::StatusOr<Value> value =
      runs_check || domain.type->item->parse != nullptr
          ? ValidateInScope(domain, input, runs_check)
          : Validate(domain, input, UserCheck::kSkip);
  if (!value.ok())
    value = BadValue(domain, input, origin.ToString(), value.status());
  return value;
}

absl::Status RunCheck(const Layer& layer) {
  if (!layer.entry.spec().check) return absl::OkStatus();
  return ValidateFrom(layer.entry.domain(), Input::Of(layer.value),
                      layer.origin, UserCheck::kRun)
      .status();
}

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

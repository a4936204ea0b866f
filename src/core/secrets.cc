#include "core/secrets.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/typos.h"
#include "core/evaluation.h"

KNOBS_INTERNAL_BEGIN

namespace {

constexpr size_t kNotFound = std::string_view::npos;

// Names match in any case, and with "-" or "." for "_".
std::string Folded(std::string_view text) { return Lower(NameOfKey(text)); }

struct SecretName {
  std::string folded;
  bool has_items;
};

std::vector<SecretName> SecretNames() {
  EvaluateSecrets();
  std::vector<SecretName> names;
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : SecretsLocked()) {
    if (entry->retired()) continue;
    const auto add = [&](std::string_view name) {
      if (!name.empty()) names.push_back({Folded(name), HasItems(entry->type)});
    };
    add(entry->name);
    add(entry->spec().env.value_or(""));
    for (const std::string& alias : entry->spec().aliases) add(alias);
  }
  return names;
}

bool IsInWord(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
}

// One place where text has a secret's name.
struct Mention {
  std::string_view before;
  std::string_view name;
  std::string_view after;

  bool StartsWord() const {
    return before.empty() ||
           before.find_last_of(" \t\n,;{\"'") == before.size() - 1;
  }

  bool StartsLaterLine() const {
    const size_t last = before.find_last_not_of(" \t");
    return last != kNotFound && before[last] == '\n';
  }

  // A word processor may have put a typographic dash for "--".
  bool IsFlag() const {
    if (EndsWith(before, "--")) return true;
    if (EndsWith(before, "-"))
      return before.size() == 1 || !IsInWord(before[before.size() - 2]);
    return !before.empty() && ContinuesUtf8(before.back());
  }

  bool IsGivenValue(Certainty certainty) const {
    const size_t sign = after.find_first_not_of(" \t\n\"'");
    if (sign == kNotFound) return false;
    if (after[sign] != '=' && after[sign] != ':') return sign > 0 && IsFlag();
    if (sign + 1 == after.size()) return false;
    // Hosts and paths have ":" too.
    return after[sign] == '=' || certainty == Certainty::kPossible ||
           after[sign + 1] == ' ' || StartsWord() || IsFlag();
  }
};

// Returns the first mention of `name` that passes `test`, if there is one.
template <typename Test>
std::optional<Mention> Find(std::string_view name, std::string_view text,
                            std::string_view folded, Test test) {
  for (size_t at = 0; (at = folded.find(name, at)) != kNotFound; ++at) {
    // A mention sees only its surroundings, so that the time stays linear.
    constexpr size_t kReach = 256;
    const size_t start = at - std::min(at, kReach);
    const Mention mention = {text.substr(start, at - start),
                             text.substr(at, name.size()),
                             text.substr(at + name.size(), kReach)};
    if (test(mention)) return mention;
  }
  return std::nullopt;
}

}  // namespace

bool GivesSecret(std::string_view text, Certainty certainty) {
  if (text.find_first_of("=: \t\n") == kNotFound) return false;
  const std::vector<SecretName> secrets = SecretNames();
  if (secrets.empty()) return false;
  const std::string folded = Folded(text);
  for (const SecretName& secret : secrets) {
    const std::string_view name = secret.folded;
    // Each name ends in its last word, which is its key in a nested file.
    const std::string_view word = name.substr(name.rfind('_') + 1);
    const auto is_given = [&](const Mention& mention) {
      return mention.IsGivenValue(certainty);
    };
    const auto whole_name = [&](const Mention& mention) {
      // Spelt --app-token, it may be in another program's arguments, or in
      // prose.
      const bool may_be_anothers =
          mention.name.find('-') != kNotFound &&
          (mention.before == "--" || !StartsWith(mention.after, "="));
      if (may_be_anothers && certainty == Certainty::kSure) return false;
      return is_given(mention) &&
             (name != word || mention.IsFlag() || mention.name == Upper(name));
    };
    const auto last_word = [&](const Mention& mention) {
      return is_given(mention) &&
             (certainty == Certainty::kPossible || mention.StartsLaterLine());
    };
    if (Find(name, text, folded, whole_name) ||
        (!word.empty() && Find(word, text, folded, last_word)))
      return true;
  }
  return false;
}

absl::Status CheckNoSecretInside(std::string_view text) {
  if (!GivesSecret(text, Certainty::kSure)) return absl::OkStatus();
  return InvalidArgument(
      "it runs on into the name and value of a secret; give each its own "
      "argument or line, or if you mean it, use a JSON file");
}

std::string WithoutSecret(std::string_view name) {
  constexpr size_t kLongestShown = 256;
  const std::string_view start = name.substr(0, kLongestShown);
  const std::string folded = Folded(start);
  size_t end = kLongestShown;
  for (const SecretName& secret : SecretNames()) {
    const auto has_value = [&](const Mention& mention) {
      if (mention.after.size() < 2) return false;
      // The name may be a part of a longer one.
      const char next = mention.after[0];
      if (next == '.') return secret.has_items;
      if (next == '-') return mention.name.find('-') == kNotFound;
      return next != '_' &&
             (!IsInWord(next) || secret.folded.find('_') != kNotFound);
    };
    if (const auto mention = Find(secret.folded, start, folded, has_value)) {
      end = std::min(end, start.size() - mention->after.size() +
                              !IsInWord(mention->after[0]));
    }
    // The name of a map may be misspelt.
    for (size_t dot = 0;
         secret.has_items && (dot = start.find('.', dot + 1)) < end;) {
      if (!DidYouMean(start.substr(0, dot), {secret.folded}).empty())
        end = dot + 1;
    }
  }
  return Shorten(name, end);
}

KNOBS_INTERNAL_END

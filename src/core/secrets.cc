#include "core/secrets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/typos.h"
#include "base/variables.h"
#include "core/evaluation.h"
#include "core/naming.h"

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
      if (!name.empty())
        names.push_back(
            {Folded(name), HasItems(entry->type) || TakesMap(entry->type)});
    };
    add(entry->name);
    add(entry->spec().env.value_or(""));
    for (const std::string& alias : entry->spec().aliases) add(alias);
  }
  return names;
}

// One place where text has a secret's name.
struct Mention {
  std::string_view before;
  std::string_view name;
  std::string_view after;

  bool StartsWord() const {
    return before.empty() ||
           before.find_last_of(" \t\r\n,;{\"'") == before.size() - 1;
  }

  // A word processor may have put a typographic dash for "--".
  bool IsFlag() const {
    if (EndsWith(before, "--")) return true;
    if (EndsWith(before, "-"))
      return before.size() == 1 || !IsInWord(before[before.size() - 2]);
    return !before.empty() && ContinuesUtf8(before.back());
  }

  // Returns the "=", ":" or space that gives the name a value, or else 0.
  char Sign() const {
    const size_t at = after.find_first_not_of(" \t\n\"'");
    if (at == kNotFound) return 0;
    if (after[at] == '=' || after[at] == ':')
      return at + 1 < after.size() ? after[at] : '\0';
    return at > 0 && IsFlag() ? ' ' : '\0';
  }

  // True if it is written as a flag, a variable or a key is, and not as a part
  // of a URL, a path or a sentence.
  bool IsAssignment() const {
    if (Sign() == 0) return false;
    // Spelt --app-token, it may be in another program's arguments, or in prose.
    if (name.find('-') != kNotFound)
      return IsFlag() && before != "--" && StartsWith(after, "=");
    if (IsFlag() || EndsWith(before, "FLAGS_")) return true;
    const auto previous =
        static_cast<unsigned char>(before.empty() ? ' ' : before.back());
    const bool is_one_word = name.find('_') == kNotFound;
    if (name == Upper(name)) {
      return Sign() == '=' && (!is_one_word || !absl::ascii_isupper(previous));
    }
    if (is_one_word || StartsWith(after, " ")) return false;
    // A lost line break joins the name to the value before it.
    return StartsWord() || (absl::ascii_isalnum(previous) && Sign() == '=');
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

std::string SecretGivenIn(std::string_view text, Certainty certainty) {
  const auto is_sign = [](char c) {
    return c == '=' || c == ':' || c == ' ' || c == '\t' || c == '\n';
  };
  if (std::none_of(text.begin(), text.end(), is_sign)) return "";
  const std::vector<SecretName> secrets = SecretNames();
  const std::string folded = secrets.empty() ? "" : Folded(text);
  for (const SecretName& secret : secrets) {
    const std::string_view name = secret.folded;
    // Each name ends in its last word, which is its key in a nested file.
    const std::string_view word = name.substr(name.rfind('_') + 1);
    const auto mention =
        certainty == Certainty::kSure || word.empty()
            ? Find(name, text, folded,
                   [](const Mention& one) { return one.IsAssignment(); })
            : Find(word, text, folded, [&](Mention one) {
                // The rest of the name may be between the dashes and this word.
                if (one.before.find('-') != kNotFound) one.before = "--";
                return one.Sign() != 0;
              });
    if (mention.has_value()) return secret.folded;
  }
  return "";
}

namespace {

struct VariableUse {
  std::set<Entry*> in_options;
  std::set<const Entry*> for_secrets;
};

VariableMap<VariableUse>& UsesLocked()
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const uses = new VariableMap<VariableUse>;
  return *uses;
}

// Makes secrets of the options that share this variable with a secret.
void SpreadSecrecy(const std::string& variable) {
  std::vector<Entry*> sharing;
  {
    const MutexLock lock(registry_mutex);
    const auto use = UsesLocked().find(variable);
    if (use == UsesLocked().end()) return;
    const auto has_it =
        [&](const Entry* secret) ABSL_NO_THREAD_SAFETY_ANALYSIS {
          return !secret->retired() &&
                 (use->second.for_secrets.count(secret) != 0 ||
                  ListsVariable(VariablesOf(*secret), variable));
        };
    if (absl::c_none_of(SecretsLocked(), has_it)) return;
    sharing.assign(use->second.in_options.begin(),
                   use->second.in_options.end());
    use->second.in_options.clear();
  }
  for (Entry* entry : sharing) entry->NoteSecretInput();
}

}  // namespace

void NoteExpansion(Entry& entry, const std::set<std::string>& variables,
                   bool in_secret) {
  if (!variables.empty()) EvaluateSecrets();
  for (const std::string& variable : variables) {
    {
      const MutexLock lock(registry_mutex);
      VariableUse& use = UsesLocked()[variable];
      if (in_secret) use.for_secrets.insert(&entry);
      if (!entry.secret()) use.in_options.insert(&entry);
    }
    SpreadSecrecy(variable);
  }
}

void NoteVariablesIfSecret(const Entry& entry) {
  if (!entry.spec().secret) return;
  for (const std::string& variable : VariablesOf(entry))
    SpreadSecrecy(variable);
}

absl::Status CheckNoSecretInside(std::string_view text) {
  const std::string secret = SecretGivenIn(text, Certainty::kSure);
  if (secret.empty()) return absl::OkStatus();
  return InvalidArgument(Cat("it runs on into a value for the secret ",
                             Printable(secret),
                             "; give each its own argument or line, or if you "
                             "mean it, use a JSON file"));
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

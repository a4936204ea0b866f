// Finds a secret that a typing mistake has put into other text.
//
// knobs cannot know such a value, because the mistake kept it from its option.
// But it follows the secret's name, as in "5APP_TOKEN=abc". So text in which a
// secret's name is given a value is refused, and is never shown.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

class Entry;

// kSure is enough to refuse text. kPossible is enough not to quote it, and
// covers even the last word of a name, wherever it is.
enum class Certainty : uint8_t { kPossible, kSure };

// Returns the name of a secret that `text` gives a value to, or else "".
std::string SecretGivenIn(std::string_view text, Certainty certainty);

inline bool GivesSecret(std::string_view text, Certainty certainty) {
  return !SecretGivenIn(text, certainty).empty();
}

// Records that a value of the option has these environment variables in it. A
// variable that a secret reads, or that is put `in_secret`, makes a secret of
// every option that has it, in whatever order those things happen.
void NoteExpansion(Entry& entry, const std::set<std::string>& variables,
                   bool in_secret);

// Call this for an option that may have come after such values, with no lock
// held.
void NoteVariablesIfSecret(const Entry& entry);

// Returns an error, which quotes nothing, if `text` surely gives a secret.
absl::Status CheckNoSecretInside(std::string_view text);

// Cuts what may be a secret from the name of an unknown key or flag: a map's
// key in "keys.abc", or the value in "token:abc".
std::string WithoutSecret(std::string_view name);

KNOBS_INTERNAL_END

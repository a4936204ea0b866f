// Reads an option's environment variable, or the secret file that stands for
// it, such as the one that APP_TOKEN_FILE names for APP_TOKEN.

#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "base/variables.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// False if ReadVariable would surely return null.
bool HasVariable(const Entry& entry, Variables& variables);

// Returns a layer for the first of the option's variables that is set, or else
// for its secret file, or else null. A bad variable gives a layer with an
// error.
LayerPtr ReadVariable(Entry& entry, const State& state, Variables& variables);

struct SecretFile {
  SecretFile(std::string file, const absl::StatusOr<std::string>& bytes,
             bool stream);

  // Equal texts, and equal errors, have equal hashes.
  size_t Hash() const;

  std::string path;
  absl::StatusOr<std::string> text;
  bool is_stream;  // A pipe gives its text once.
};

// Returns the layer for a secret file that `variable` names.
LayerPtr LayerOfSecretFile(Entry& entry, const State& state,
                           const std::string& variable, const SecretFile& file);

KNOBS_INTERNAL_END

// The file that holds a secret in place of its variable, such as the one that
// APP_TOKEN_FILE names for APP_TOKEN.

#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/variables.h"
#include "option/origin.h"
#include "registry/variable_names.h"

KNOBS_INTERNAL_BEGIN

struct SecretFile {
  Origin origin;  // Its details have the path and the hash.
  absl::StatusOr<std::string> text;
};

inline std::string FileVariable(const std::string& variable) {
  return variable + "_FILE";
}

struct SecretPath {
  size_t index;          // Among the secret's own variables.
  std::string variable;  // The one that ends in _FILE.
  std::string path;
};

// Finds the first of a secret's `names` that has a file. A variable that ends
// in _FILE does not count if it is another option's.
std::optional<SecretPath> FindSecretPath(const VariableList& names,
                                         Variables& variables);

// True if `origin` is this path, and it was a pipe, which gives its text once.
bool IsSpentPipe(const Origin& origin, const SecretPath& secret);

SecretFile ReadSecretFile(const SecretPath& secret);

// Reads again the file that a layer came from.
SecretFile ReadSecretFileAgain(const Origin& origin);

KNOBS_INTERNAL_END

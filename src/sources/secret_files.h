// The file that holds a secret in place of its variable, such as the one that
// APP_TOKEN_FILE names for APP_TOKEN.

#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/variables.h"
#include "option/origin.h"

KNOBS_INTERNAL_BEGIN

struct SecretFile {
  Origin origin;  // Its details have the path and the hash.
  absl::StatusOr<std::string> text;
};

inline std::string FileVariable(const std::string& variable) {
  return variable + "_FILE";
}

// Reads the file for a secret's `variable`. Returns nothing if the variable
// that would name it is unset, or is another option's.
std::optional<SecretFile> FindSecretFile(const std::string& variable,
                                         Variables& variables);

// Reads again the file that a layer came from.
SecretFile ReadSecretFileAgain(const Origin& origin);

KNOBS_INTERNAL_END

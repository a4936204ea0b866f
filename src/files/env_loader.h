// Finds the options among the variables of a .env file.

#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/keys.h"

KNOBS_INTERNAL_BEGIN

// One loader serves all the files of a directory.
class EnvLoader {
 public:
  explicit EnvLoader(KeyLoader& keys);

  // Returns an error in the syntax. `keys` is given every other error.
  absl::Status Load(std::string_view text);

 private:
  struct Reader {
    Entry* entry;
    size_t index;  // Among the option's variables.
  };

  KeyLoader& keys_;
  std::unordered_multimap<std::string, Reader> readers_;  // By variable.
  std::unordered_set<std::string> secret_files_;  // Such as APP_TOKEN_FILE.
};

KNOBS_INTERNAL_END

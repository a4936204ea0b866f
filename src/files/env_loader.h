// Finds the options among the variables of a .env file.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/keys.h"
#include "files/expansion.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN

// One loader serves all the files of a directory.
class EnvLoader {
 public:
  EnvLoader(Expander& expander, KeyLoader& keys);

  // Returns an error in the syntax. `keys` is given every other error.
  absl::Status Load(std::string_view text);

 private:
  struct Reader {
    Entry* entry;
    size_t index;  // Among the option's variables.
  };

  // An option's last line, with the variables as they were there.
  struct Line {
    Assignment given;
    absl::StatusOr<Expansion> value;
  };

  bool IsRead(std::string_view variable) const;
  absl::StatusOr<Expansion> Expand(const Assignment& given, bool is_secret);
  bool HasAssignment(std::string_view text) const;
  const char* CheckBareName(std::string_view name) const;
  void Skip(const Assignment& given, bool after_secret_map);
  void Take(const std::string& variable, const Line& line);

  Expander& expander_;
  KeyLoader& keys_;
  std::multimap<std::string, Reader, std::less<>> readers_;  // By variable.
  std::map<std::string, const Entry*, std::less<>>
      secret_files_;  // Such as APP_TOKEN_FILE.
};

KNOBS_INTERNAL_END

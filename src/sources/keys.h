// Turns the keys of one file or provider into proposed values. Every format and
// every provider comes through here.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "registry/proposal.h"
#include "sources/ignored_keys.h"

KNOBS_INTERNAL_BEGIN

struct Key {
  std::string_view path;  // As it is written, with "." between nested keys.
  int line = 0;
};

class KeyLoader {
 public:
  // Each value's origin is `source` with the key's path and line.
  KeyLoader(Origin source, bool ignore_unknown, Proposal& proposal,
            IgnoredKeys& ignored)
      : source_(std::move(source)),
        ignore_unknown_(ignore_unknown),
        proposal_(proposal),
        ignored_(ignored) {}

  // The next keys are in this file of a directory. They may repeat earlier
  // ones.
  void MoveTo(std::string file);

  // Proposes a value, unless another key has given the option one.
  void Take(Entry& entry, Key key, const Input& input);

  // Takes value text for the option that the key names, if there is one.
  void TakeText(Key key, std::string_view text);

  // Refuses or skips a key that names no option.
  void Unknown(Key key);

  // Skips a variable that no option reads.
  void SkipVariable(Key key);

  // True if an option's name continues `path`, as app_port does "app".
  bool IsSection(std::string_view path);

  // Makes the commit fail. `why` follows the key's origin and a colon.
  void Refuse(Key key, std::string_view why);

  // Prints a warning, once. `what` follows the key's origin and a colon.
  void Warn(Key key, std::string_view what) const;

  const Origin& source() const { return source_; }

 private:
  Origin OriginOf(Key key, bool show_path = true) const;

  Origin source_;
  const bool ignore_unknown_;
  Proposal& proposal_;
  IgnoredKeys& ignored_;
  std::vector<bool> seen_;                                   // By entry id.
  std::optional<std::unordered_set<std::string>> sections_;  // In lower case.
};

KNOBS_INTERNAL_END

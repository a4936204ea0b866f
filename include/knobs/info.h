// What the registry tells about an option: its definition, and why it has its
// value. Values are given as text; a secret's text is "<secret>".
//
//   for (const knobs::OptionInfo& info : config.List()) {
//     std::cout << config.Explain(info.name)->ToString() << "\n";
//   }

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "knobs/source.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

struct OptionInfo {
  std::string name;
  std::string type;  // As in "int32", "list<string>", "optional<duration>".
  std::string help;
  std::string default_value;
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::vector<std::string> choices;
  std::string env;  // Empty if the option has no variable.
  Mutability mutability = Mutability::kScoped;
  bool in_fingerprint = false;
  bool secret = false;
  std::vector<std::string> aliases;
  std::string deprecated;
  std::string defined_at;  // "file:line", or the file of an adopted flag.
  bool repeatable = false;
  std::string group{};
  std::vector<std::string> tags{};
  bool hidden = false;
};

struct Explanation {
  struct Layer {
    Source source = Source::kDefault;

    // The preset, file, variable, flag, "file:line" or "provider NAME by
    // ACTOR".
    std::string origin;
    std::string value;  // For people, as in 8, "a", [1, 2] or null.
    std::string error;  // Why a variable is bad; `value` is then empty.
    int line = 0;       // The key's line in a config file, or else 0.
  };

  // For people; the format may change.
  std::string ToString() const;

  std::string name;
  Layer winner;
  std::vector<Layer> hidden;  // Highest rank first.
};

namespace internal {
class Entry;
OptionInfo InfoOf(Entry& entry);
Explanation Explain(Entry& entry);  // This is no read, so it latches nothing.
}  // namespace internal

KNOBS_INTERNAL_END_PUBLIC

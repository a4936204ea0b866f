// The public descriptions of an option: its definition, and why it has its
// value. Help, dumps and the status page are made from these alone. A secret's
// text is "<secret>".
//
//   for (const knobs::OptionInfo& info : config.List()) {
//     std::cout << config.Explain(info.name)->ToString() << "\n";
//   }

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "knobs/dynamic.h"
#include "knobs/source.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// The fields that are named as in Spec mean the same. Values are text.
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
  bool required = false;
  bool adopted = false;  // The option is an ABSL_FLAG or a gflag.

  // What help calls the flag's value, as in "INT32,...". A bool has none.
  std::string value_name{};

  std::string limits{};  // For people, as in "at least 1, at most 5".

  // The JSON Schema of the option's value, in the form that dumps have.
  Dynamic schema{};

  bool merge = false;
  bool has_flag = true;  // False for a name that Abseil keeps, such as "help".
  // The fields of the record that the option is or holds. A record that holds
  // itself is described only once.
  std::vector<OptionInfo> fields{};
};

namespace internal {
// Returns a line for each field, and for the fields of those, such as
// "tls.port (uint16; default 443): The port."
std::vector<std::string> FieldLines(const std::vector<OptionInfo>& fields);
}  // namespace internal

struct Explanation {
  // The value that one source gives.
  struct Layer {
    Source source = Source::kDefault;

    // The preset, file, variable, flag, "file:line" or "provider NAME by
    // ACTOR".
    std::string origin;
    std::string value;  // For people, as in 8, "a", [1, 2] or null.
    std::string error;  // Why the value is bad; `value` is then empty.
    int line = 0;       // The key's line in a config file, or else 0.

    std::string from{};  // For people, as in "file /etc/app.yaml, line 3".
    Dynamic data{};      // The value itself. Null for a secret or an error.
    // The winner is made of this layer, and does not hide it. See Spec::merge.
    bool merged = false;

    std::string text{};  // As Config::ReadText gives it. Empty for an error.
  };

  // For people; the format may change.
  std::string ToString() const;

  std::string name;
  Layer winner;
  std::vector<Layer> hidden;  // Highest rank first.

  // The options that its default and its bounds read.
  std::vector<std::string> inputs{};
};

KNOBS_INTERNAL_END_PUBLIC

// What an option allows and how it behaves, beyond its type and default.
//
//   KNOBS_OPTION(int, app_port, 80, "Port.", .min = 1, .max = 65535);

// IWYU pragma: private, include "knobs/option.h"

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/domain.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

enum class Mutability : uint8_t {
  kScoped,   // May be set for the process and overridden on a thread.
  kProcess,  // May be set for the process; no overrides.
  kStartup,  // No overrides, and no different value once it has been read.
};

// Write the fields with designated initialisers, in the order that they have
// here. Bounds, choices and the check hold for every source, overrides too.
template <typename T>
struct Spec {
  // Inclusive, for numbers and for classes with `<=` such as absl::Duration.
  // NaN fails either. They apply to each item of a list, map or optional.
  internal::Bound<T> min{};
  internal::Bound<T> max{};

  // Allowed strings, `{"a", "b"}`, or an enum's names, `{{"a", E::kA}}`. Text
  // matches in any case, so no two may differ only in case.
  internal::Choices<T> choices{};

  // Refuses a value by returning an error. It may read options, this one too,
  // and cannot change them. It may run on several threads at once.
  std::function<absl::Status(const T&)> check{};

  // The environment variable. If this is unset, the variable is the option's
  // name in upper case. If it is "", the option has no variable.
  std::optional<std::string> env{};

  Mutability mutability = Mutability::kScoped;

  // Makes the value part of knobs::Fingerprint().
  bool in_fingerprint = false;

  // Keeps the value out of help, dumps, explanations, errors and reflection.
  bool secret = false;

  // Old names, which work in every source. Each warns once when used.
  std::vector<std::string> aliases{};

  // A notice, printed once when any source gives the option a value.
  std::string deprecated{};

  // For a list or map: a flag that is given again in one parse adds its items.
  // Without this the last flag wins, with a warning if items are lost.
  bool repeatable = false;

  // The heading under which help and the tables list the option.
  std::string group{};

  // Free words, such as "experimental", for help, the Markdown table and List.
  std::vector<std::string> tags{};

  // Leaves the option out of --help, completion and suggestions.
  bool hidden = false;
};

KNOBS_INTERNAL_END_PUBLIC

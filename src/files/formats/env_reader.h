// Reads a config file of variables, such as:
//
//   export APP_NAME="a b"  # A comment.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct Assignment {
  std::string_view name;
  int line = 0;
  std::string text{};

  // Says what is wrong with the value. That matters only if an option reads it.
  const char* flaw = nullptr;
};

// An error gives the line and the cause, and quotes nothing from the file.
absl::Status ReadEnvFile(std::string_view text,
                         absl::FunctionRef<void(const Assignment&)> take);

KNOBS_INTERNAL_END

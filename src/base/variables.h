// The process's environment variables.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

std::optional<std::string> GetVariable(const std::string& name);
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text);
void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use);
std::vector<std::string> VariableNames();
std::map<std::string, std::string> AllVariables();

// Looks up the variables for one call of knobs. Each getenv walks the whole
// environment, so after the first few lookups this uses a copy.
class Variables {
 public:
  std::optional<std::string> Get(const std::string& name);

 private:
  int lookups_ = 0;
  std::unique_ptr<std::unordered_map<std::string, std::string>> copy_;
};

KNOBS_INTERNAL_END

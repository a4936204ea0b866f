// Looks up environment variables, and hides them from tests.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/os.h"

KNOBS_INTERNAL_BEGIN

// Compare the names of variables only through these, because Windows ignores
// their case.
inline bool SameVariable(std::string_view a, std::string_view b) {
  return os::CompareVariableNames(a, b) == 0;
}
struct VariableOrder {
  bool operator()(std::string_view a, std::string_view b) const {
    return os::CompareVariableNames(a, b) < 0;
  }
};
template <typename T>
using VariableMap = std::map<std::string, T, VariableOrder>;
using VariableSet = std::set<std::string, VariableOrder>;
bool ListsVariable(absl::Span<const std::string> names, std::string_view name);

std::vector<std::string> VariableNames();

// For tests. While its result lives, the first hides from Variables::Get each
// variable that keeps the text which it has now. The second shows one again.
std::shared_ptr<const void> HideVariables();
std::shared_ptr<const void> ShowVariable(const std::string& name);

// Looks up the variables for one call of knobs. Each getenv walks the whole
// environment, so after the first few lookups this uses a copy.
class Variables {
 public:
  std::optional<std::string> Get(const std::string& name);

 private:
  int lookups_ = 0;
  std::unique_ptr<VariableMap<std::string>> copy_;
};

KNOBS_INTERNAL_END

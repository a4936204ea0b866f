#include "knobs/internal/definition.h"

namespace knobs::internal {

void Definition::SetTexts(const std::optional<std::string>& variable,
                          const std::vector<std::string>& old_names,
                          const std::string& notice) {
  env = variable;
  aliases = old_names;
  deprecated = notice;
}

}  // namespace knobs::internal

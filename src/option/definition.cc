#include "knobs/internal/definition.h"

KNOBS_INTERNAL_BEGIN

void Definition::SetTexts(const std::optional<std::string>& variable,
                          const std::vector<std::string>& old_names,
                          const std::string& notice, const std::string& heading,
                          const std::vector<std::string>& words) {
  env = variable;
  aliases = old_names;
  deprecated = notice;
  group = heading;
  tags = words;
}

KNOBS_INTERNAL_END

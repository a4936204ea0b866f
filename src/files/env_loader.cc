#include "files/env_loader.h"

#include "core/naming.h"
#include "core/variable_names.h"
#include "files/formats/env_reader.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN

EnvLoader::EnvLoader(KeyLoader& keys) : keys_(keys) {
  for (Entry* entry : keys.Options()) {
    const VariableList variables = VariablesOf(*entry);
    for (size_t i = 0; i < variables.size(); ++i) {
      readers_.emplace(variables[i], Reader{entry, i});
      if (entry->spec().secret)
        secret_files_.insert(FileVariable(variables[i]));
    }
  }
}

absl::Status EnvLoader::Load(std::string_view text) {
  return ReadEnvFile(text, [this](const Assignment& given) {
    const Key key = {given.name, given.line};
    const std::string variable(given.name);
    const auto [first, last] = readers_.equal_range(variable);
    if (first == last) {
      if (secret_files_.count(variable) != 0)
        keys_.Warn(
            key, "it is skipped; only a real variable can name a secret file");
      // The last line of a wrapped secret in base64 looks like an empty
      // variable.
      if (given.text.find_first_not_of('=') == std::string::npos) return;
      const bool is_plain = given.flaw == nullptr && !Trim(given.text).empty();
      return keys_.Unknown(key, is_plain ? TakeTextLater(given.text) : nullptr,
                           KeyKind::kVariable);
    }
    if (given.flaw != nullptr)
      return keys_.Refuse(first->second.entry, key, Cat("it ", given.flaw));
    for (auto reader = first; reader != last; ++reader) {
      const auto [entry, index] = reader->second;
      if (CountsAsUnset(entry->domain(), given.text)) continue;
      if (index > 0) WarnIfAlias(*entry, entry->spec().aliases[index - 1]);
      keys_.Take(*entry, key, Input::Text(given.text));
    }
  });
}

KNOBS_INTERNAL_END

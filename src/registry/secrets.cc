#include "registry/secrets.h"

#include <string>

#include "absl/strings/str_replace.h"
#include "base/containers.h"
#include "registry/registry.h"
#include "thread/override_stack.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A shorter secret could match by chance, which would both garble the message
// and reveal the secret.
constexpr size_t kShortestHidden = 6;

using Replacements = std::vector<std::pair<std::string, std::string>>;

void AddSecret(const Domain& domain, const Value& value, Replacements& out) {
  if (!domain.secret) return;
  out.emplace_back(ToText(domain, value), kSecretText);
  for (const Value& item : value.items) AddSecret(domain, item, out);
}

}  // namespace

absl::Status HideSecrets(const absl::Status& error,
                         const ValuesUnderTest& values) {
  auto in_force = VisibleOverrides();
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : GetRegistry().entries) {
      if (entry->has_definition() && entry->domain().secret) {
        in_force.push_back(entry->Winner(entry->state()));
      }
    }
  }
  Replacements secrets;
  for (const LayerPtr& layer : in_force) {
    AddSecret(layer->entry.domain(), layer->value, secrets);
  }
  EraseIf(secrets, [](const auto& secret) {
    return secret.first.size() < kShortestHidden;
  });
  for (const auto& [domain, value] : values)
    AddSecret(*domain, *value, secrets);
  return {error.code(),
          Printable(absl::StrReplaceAll(error.message(), secrets))};
}

KNOBS_INTERNAL_END

#include "sources/secret_files.h"

#include <functional>
#include <memory>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "knobs/internal/no_cancellation.h"
#include "registry/registry.h"
#include "registry/variable_names.h"

KNOBS_INTERNAL_BEGIN
namespace {

// To evaluate an option here could run its default too early, or in a cycle. So
// one that is not evaluated yet is judged by its name and its macro's text.
bool MayRead(const Entry& entry, const std::string& variable) {
  if (entry.has_definition())
    return absl::c_linear_search(VariablesOf(entry), variable);
  const EnvPolicy* policy = GetRegistry().env_policy.load();
  std::string_view unprefixed = variable;
  if (policy != nullptr) ConsumePrefix(unprefixed, policy->prefix);
  const std::string arguments = Upper(entry.handle.arguments);
  return absl::c_any_of(
      std::initializer_list<std::string_view>{variable, unprefixed},
      [&](std::string_view name) {
        return SameIgnoringCase(entry.name, name) ||
               absl::StrContains(arguments, Cat("\"", Upper(name), "\""));
      });
}

bool IsAnOptionsVariable(const std::string& variable) {
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : GetRegistry().entries) {
    if (!entry->state().retired && MayRead(*entry, variable)) return true;
  }
  return false;
}

absl::StatusOr<std::string> ReadSecret(const std::string& path) {
  // A plain Get may come here, and so may a commit that is under way.
  const NoCancellation no_cancellation;
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMaxFileBytes);
  if (!bytes.ok()) return bytes.status();
  const absl::StatusOr<std::string_view> text = AsOneValue(*bytes);
  if (!text.ok()) return text.status();
  if (text->empty()) return InvalidArgument("it is empty");
  return std::string(*text);
}

SecretFile WithOrigin(const std::string& variable, const std::string& path,
                      absl::StatusOr<std::string> text, bool is_stream) {
  auto details = std::make_shared<OriginDetails>(OriginDetails{path});
  if (!is_stream) {
    details->content_hash = std::hash<std::string>()(
        text.ok() ? *text : Cat("\n", text.status().message()));
  }
  return {{kFromVariable, variable, {}, std::move(details)}, std::move(text)};
}

}  // namespace

std::optional<SecretPath> FindSecretPath(const VariableList& names,
                                         Variables& variables) {
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string variable = FileVariable(names[i]);
    const std::string path = variables.Get(variable).value_or("");
    if (!path.empty() && !IsAnOptionsVariable(variable))
      return SecretPath{i, variable, AbsolutePath(path)};
  }
  return std::nullopt;
}

bool IsSpentPipe(const Origin& origin, const SecretPath& secret) {
  return origin.details != nullptr && origin.details->file == secret.path &&
         !origin.details->content_hash.has_value();
}

SecretFile ReadSecretFile(const SecretPath& secret) {
  return WithOrigin(secret.variable, secret.path, ReadSecret(secret.path),
                    IsStream(secret.path));
}

SecretFile ReadSecretFileAgain(const Origin& origin) {
  const std::string& path = origin.details->file;
  return WithOrigin(origin.name, path,
                    IsStream(path) ? BecameAStream() : ReadSecret(path),
                    /*is_stream=*/false);
}

KNOBS_INTERNAL_END

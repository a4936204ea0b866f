#include "registry/environment.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/definition.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "value/nearest.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {

std::vector<std::string> VariablesOf(const Entry& entry) {
  const Description& about = entry.about;
  std::vector<std::string> variables;
  if (about.env == "") return variables;
  variables.push_back(about.env.has_value()
                          ? *about.env
                          : absl::AsciiStrToUpper(ToAbsl(entry.name)));
  for (const std::string& alias : about.aliases) {
    variables.push_back(absl::AsciiStrToUpper(alias));
  }
  return variables;
}

Layer ReadVariables(Entry& entry) {
  Layer layer = {{Source::kEnvironment, ""}, nullptr};
  const std::vector<std::string> variables = VariablesOf(entry);
  for (size_t i = 0; i < variables.size(); ++i) {
    const std::optional<std::string> text = GetVariable(variables[i]);
    if (!text.has_value() || CountsAsUnset(entry.domain(), *text)) continue;
    if (i > 0) WarnOfAlias(entry.about.aliases[i - 1], entry);
    GiveNotice(entry);
    layer.origin.detail = variables[i];
    absl::StatusOr<BoxPtr> box =
        Accept(entry, Input::Text(*text), layer.origin);
    layer.fault = box.status();
    if (box.ok()) layer.box = *std::move(box);
    break;
  }
  return layer;
}

void CheckLayer(const Entry& entry, Layer& layer) {
  if (layer.box == nullptr) return;
  const absl::Status status = RunCheck(entry, layer.box->value);
  if (status.ok()) return;
  layer.fault =
      Refuse(entry, Input::Of(layer.box->value), layer.origin, status);
  layer.box = nullptr;
}

void Load(Entry& entry) {
  EnsureDescribed(entry);
  // Until both steps are done, an option's own hooks read its default.
  if (entry.state.env_read || entry.reading_env ||
      entry.phase != Entry::Phase::kDescribed) {
    return;
  }
  entry.reading_env = true;
  const absl::Cleanup done = [&] { entry.reading_env = false; };
  const Scope no_overrides;
  Layer layer = ReadVariables(entry);
  CheckLayer(entry, layer);
  if (!layer.origin.detail.empty()) entry.state.Put(std::move(layer));
  entry.state.env_read = true;
  entry.Publish();
}

void WarnOfMisspeltVariables() {
  const RegistryLock lock;
  static auto* const warned = new std::set<std::string>;
  std::vector<std::string> known;
  for (const Entry* entry : AllEntries()) {
    for (std::string& variable : VariablesOf(*entry)) {
      known.push_back(std::move(variable));
    }
  }
  for (const std::string& given : VariableNames()) {
    const std::string* meant = nullptr;
    for (const std::string& variable : known) {
      if (LooksLikeTypo(given, variable)) meant = &variable;
    }
    if (meant != nullptr &&
        std::find(known.begin(), known.end(), given) == known.end() &&
        warned->insert(given).second) {
      Warn(Cat("no option reads the variable ", QuoteName(given),
               "; did you mean ", Printable(*meant), "?"));
    }
  }
}

}  // namespace knobs::internal

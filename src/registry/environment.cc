#include "registry/environment.h"

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/definition.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "value/nearest.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {

Layer ReadVariables(Entry& entry) {
  Layer layer = {{Source::kEnvironment, ""}, nullptr};
  const std::vector<std::string>& variables = entry.variables;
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

Layer CheckDefault(const Entry& entry) {
  if (!entry.domain().check) return {};
  Layer layer = {entry.DefaultOrigin(), entry.default_box};
  CheckLayer(entry, layer);
  return layer;
}

void Load(Entry& entry) {
  EnsureDescribed(entry);
  // Until both steps are done, an option's own hooks read its default.
  if (entry.state.env_read || entry.reading_env) return;
  entry.reading_env = true;
  const absl::Cleanup done = [&] { entry.reading_env = false; };
  const Scope no_overrides;
  Layer layer = ReadVariables(entry);
  CheckLayer(entry, layer);
  if (!layer.origin.detail.empty()) {
    entry.state.Put(std::move(layer));
  } else if (!entry.MadeByDefine()) {  // Define has checked.
    // A check may read other options, so a default that fails it is no invalid
    // definition. Like a bad variable, it is an error for as long as it wins.
    layer = CheckDefault(entry);
    if (!layer.fault.ok()) entry.state.Put(std::move(layer));
  }
  entry.state.env_read = true;
  entry.Publish();
}

void WarnOfMisspeltVariables() {
  const RegistryLock lock;
  static auto* const warned = new std::set<std::string>;
  std::map<size_t, std::vector<std::string_view>> by_length;
  for (const Entry* entry : AllEntries()) {
    for (const std::string& variable : entry->variables) {
      by_length[variable.size()].push_back(variable);
    }
  }
  for (const std::string& given : VariableNames()) {
    std::string_view meant;
    for (const size_t length :
         {given.size() - 1, given.size() + 1, given.size()}) {
      for (const std::string_view known : by_length[length]) {
        if (meant != given && LooksLikeTypo(given, known)) meant = known;
      }
    }
    if (!meant.empty() && meant != given && warned->insert(given).second) {
      Warn(Cat("no option reads the variable ", QuoteName(given),
               "; did you mean ", Printable(meant), "?"));
    }
  }
}

}  // namespace knobs::internal

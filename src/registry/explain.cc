// Config::List and Config::Explain.

#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "knobs/config.h"
#include "knobs/info.h"
#include "registry/environment.h"
#include "registry/registry.h"
#include "thread/overrides.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs {
namespace internal {
namespace {

OptionInfo InfoOf(const Entry& entry) {
  const Description& about = entry.about;
  const Domain& domain = entry.domain();
  OptionInfo info;
  info.name = entry.name;
  info.type = TypeName(*entry.type);
  info.help = about.help;
  info.default_value = PublicText(domain, entry.default_box->value);
  if (domain.min) info.min = ToText(domain, *domain.min);
  if (domain.max) info.max = ToText(domain, *domain.max);
  for (const Choice& choice : domain.choices)
    info.choices.push_back(choice.name);
  if (!entry.variables.empty()) info.env = entry.variables.front();
  info.mutability = about.mutability;
  info.in_fingerprint = about.in_fingerprint;
  info.secret = domain.secret;
  info.aliases = about.aliases;
  info.deprecated = about.deprecated;
  info.defined_at = ToString(entry.definition.site);
  return info;
}

// Every layer that this thread sees, highest rank first.
std::vector<Layer> LayersOf(Entry& entry) {
  const RegistryLock lock;
  Load(entry);
  std::vector<Layer> layers;
  for (const Overlay* overlay : VisibleOverrides(entry.slot)) {
    layers.push_back(entry.LayerOf(*overlay));
  }
  layers.insert(layers.end(), entry.state.layers.rbegin(),
                entry.state.layers.rend());
  if (entry.state.Find(Source::kDefault) == nullptr) {
    layers.push_back({entry.DefaultOrigin(), entry.default_box});
  }
  return layers;
}

std::string LayerText(const Explanation::Layer& layer) {
  const std::string origin = Origin{layer.source, layer.origin}.ToString();
  if (!layer.error.empty()) return Cat("an error (", layer.error, ")");
  return Cat(layer.value, " from ", origin);
}

}  // namespace
}  // namespace internal

std::vector<OptionInfo> Config::List() const {
  std::vector<OptionInfo> list;
  for (const internal::Entry* entry : internal::EntriesByName()) {
    list.push_back(internal::InfoOf(*entry));
  }
  return list;
}

absl::StatusOr<Explanation> Config::Explain(std::string_view name) const {
  const absl::StatusOr<internal::Entry*> found = internal::FindEntry(name);
  if (!found.ok()) return found.status();
  internal::Entry& entry = **found;

  std::vector<Explanation::Layer> layers;
  for (const auto& [origin, box, fault] : internal::LayersOf(entry)) {
    layers.push_back({origin.source, origin.detail,
                      box ? internal::Display(entry.domain(), box->value) : "",
                      std::string(fault.message())});
  }
  return Explanation{std::string(entry.name),
                     layers.front(),
                     {std::next(layers.begin()), layers.end()}};
}

std::string Explanation::ToString() const {
  std::string text = internal::Cat(name, " = ", internal::LayerText(winner));
  for (const Layer& layer : hidden) {
    text += internal::Cat("\n  hides ", internal::LayerText(layer));
  }
  return text;
}

}  // namespace knobs

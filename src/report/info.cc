#include "knobs/info.h"

#include "access/winner.h"
#include "registry/variable_names.h"
#include "sources/first_reading.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

OptionInfo InfoOf(Entry& entry) {
  const LayerPtr default_layer = CurrentDefault(entry);
  const Definition& definition = entry.definition();
  const Domain& domain = definition.domain;
  OptionInfo info;
  info.name = entry.name;
  info.type = TypeName(entry.type);
  info.help = definition.help;
  info.default_value = PublicText(domain, default_layer->value);
  if (domain.min) info.min = ToText(domain, *domain.min);
  if (domain.max) info.max = ToText(domain, *domain.max);
  for (const Choice& choice : domain.choices)
    info.choices.push_back(choice.name);
  info.env = VariableOf(entry);
  info.mutability = definition.mutability;
  info.in_fingerprint = definition.in_fingerprint;
  info.secret = domain.secret;
  info.aliases = definition.texts().aliases;
  info.deprecated = definition.texts().deprecated;
  info.defined_at = ToString(entry.handle.site);
  info.repeatable = definition.repeatable;
  info.group = definition.texts().group;
  info.tags = definition.texts().tags;
  info.hidden = definition.hidden;
  return info;
}

Explanation Explain(Entry& entry) {
  ReadEnvironmentOnce(entry);
  std::vector<Explanation::Layer> shown;
  for (const LayerPtr& layer : LayersOnThisThread(entry, entry.CopyState())) {
    shown.push_back(
        {layer->origin.kind.source, layer->origin.Name(),
         layer->error.ok() ? Display(entry.domain(), layer->value) : "",
         std::string(layer->error.message()), layer->origin.line()});
  }
  return {
      std::string(entry.name), shown.front(), {shown.begin() + 1, shown.end()}};
}

static std::string Describe(const Explanation::Layer& layer) {
  if (!layer.error.empty()) return Cat("an error (", layer.error, ")");
  // One kind for each public Source, in that enum's order.
  const SourceKind* kinds[] = {&kFromDefault,  &kFromPreset, &kFromFile,
                               &kFromVariable, &kFromFlag,   &kFromCode,
                               &kFromOverride};
  const Origin origin = {StartsWith(layer.origin, kProviderLabel)
                             ? kFromLiveProvider
                             : *kinds[static_cast<int>(layer.source)],
                         layer.origin,
                         {nullptr, layer.line}};
  return Cat(layer.value, " from ", origin.ToString());
}

KNOBS_INTERNAL_END

std::string knobs::Explanation::ToString() const {
  std::string text = name + " = " + internal::Describe(winner);
  for (const Layer& layer : hidden)
    text += "\n  hides " + internal::Describe(layer);
  return text;
}

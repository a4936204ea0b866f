// Makes the public descriptions of options.

#include "knobs/info.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/winners.h"
#include "knobs/config.h"
#include "value/describe.h"
#include "value/dynamic.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

Explanation::Layer ShowLayer(const Layer& layer) {
  const Origin& origin = layer.origin;
  Explanation::Layer shown = {origin.kind.source,
                              origin.Name(),
                              "",
                              std::string(layer.error.message()),
                              origin.line(),
                              origin.ToString()};
  if (!layer.error.ok()) return shown;
  const Domain domain = layer.entry.domain();
  shown.value = Display(domain, layer.value);
  shown.text = PublicText(domain, layer.value);
  if (!domain.secret) shown.data = ToDynamic(domain, layer.value);
  return shown;
}

Explanation ToExplanation(const Standing& standing) {
  const Layer& winner = *standing.layers.front();
  Explanation why = {std::string(winner.entry.name), ShowLayer(winner), {}};
  // What edits have made has the origin of the last, which comes next.
  bool is_merged = false;
  for (size_t i = 1; i < standing.layers.size(); ++i) {
    const Layer& layer = *standing.layers[i];
    if (IsEdit(layer.value) && layer.origin == standing.layers[i - 1]->origin)
      is_merged = true;
    why.hidden.push_back(ShowLayer(layer));
    if (!layer.is_in_force()) continue;
    why.hidden.back().merged = is_merged;
    if (!IsEdit(layer.value)) is_merged = false;
  }
  if (standing.derivation == nullptr) return why;
  for (const Reading& input : standing.derivation->inputs) {
    if (!absl::c_linear_search(why.inputs, input.entry->name))
      why.inputs.emplace_back(input.entry->name);
  }
  return why;
}

std::string LineFor(const Explanation::Layer& layer) {
  return layer.error.empty() ? Cat(layer.value, " from ", layer.from)
                             : Cat("an error (", layer.error, ")");
}

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

ABSL_ATTRIBUTE_COLD OptionInfo AnyOption::Info() const {
  internal::Entry& entry = *rep_;
  const internal::LayerPtr fallback = CurrentDefault(entry);
  const internal::DerivationPtr derivation = CurrentDerivation(entry);
  const internal::Domain domain = entry.domain(derivation.get());
  OptionInfo info;
  internal::ForEachPlainField(
      entry.spec(), info, [](const char* /*name*/, auto& from, auto& to) {
        if constexpr (std::is_assignable_v<decltype(to), decltype(from)>)
          to = from;
      });
  info.name = entry.name;
  info.help = entry.help();
  info.default_value = internal::kErrorText;
  Describe(domain, fallback->error.ok() ? &fallback->value : nullptr, info);
  info.env = VariableOf(entry);
  info.defined_at = ToString(entry.handle.site);
  info.adopted = entry.adoption != nullptr;
  info.has_flag = HasFlag(entry);
  return info;
}

ABSL_ATTRIBUTE_COLD Explanation AnyOption::Explain() const {
  return internal::ToExplanation(internal::PeekStandings({rep_}).front());
}

ABSL_ATTRIBUTE_COLD std::vector<OptionInfo> Config::List() const {
  std::vector<OptionInfo> list;
  for (internal::Entry* entry : internal::EntriesByName())
    list.push_back(internal::Access::Make<AnyOption>(entry).Info());
  return list;
}

ABSL_ATTRIBUTE_COLD std::vector<Explanation> Config::ExplainAll() const {
  std::vector<Explanation> all;
  for (const auto& standing : PeekStandings(internal::EntriesByName()))
    all.push_back(internal::ToExplanation(standing));
  return all;
}

absl::StatusOr<Dynamic> Config::Dump() const {
  Dynamic::Map values;
  for (const internal::LayerPtr& layer :
       PeekWinners(internal::EntriesByName())) {
    const internal::Domain domain = layer->entry.domain();
    if (domain.secret) continue;
    if (!layer->error.ok()) return layer->error;
    values.emplace_hint(values.end(), domain.name,
                        ToDynamic(domain, layer->value));
  }
  return Dynamic(std::move(values));
}

ABSL_ATTRIBUTE_COLD std::string Explanation::ToString() const {
  std::string text = name + " = " + internal::LineFor(winner);
  for (const Layer& layer : hidden)
    text += (layer.merged ? "\n  merges " : "\n  hides ") +
            internal::LineFor(layer);
  if (!inputs.empty())
    text += "\n  its definition reads " + internal::Join(inputs, ", ");
  return text;
}

KNOBS_INTERNAL_END_PUBLIC

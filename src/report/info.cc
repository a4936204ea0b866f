#include "knobs/info.h"

#include "option/origin.h"

namespace knobs {

std::string Explanation::ToString() const {
  using internal::Cat;
  const auto describe = [](const Layer& layer) {
    if (!layer.error.empty()) return Cat("an error (", layer.error, ")");
    return Cat(layer.value, " from ",
               internal::OriginText(layer.source, layer.origin));
  };
  std::string text = Cat(name, " = ", describe(winner));
  for (const Layer& layer : hidden) text += Cat("\n  hides ", describe(layer));
  return text;
}

}  // namespace knobs

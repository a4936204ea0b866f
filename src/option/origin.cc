#include "option/origin.h"

#include <array>

namespace knobs::internal {

std::string OriginText(Source source, std::string_view name) {
  static constexpr std::array<const char*, 7> kPrefixes = {
      "default at ", "preset ",  "file ",       "variable ",
      "flag ",       "code at ", "override at "};
  return Cat(kPrefixes[static_cast<size_t>(source)], Printable(name));
}

}  // namespace knobs::internal

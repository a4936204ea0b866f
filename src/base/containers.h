// What C++17 lacks for containers.

#pragma once

#include <algorithm>

#include "knobs/version.h"

namespace knobs::internal {

template <typename Sequence, typename Predicate>
void EraseIf(Sequence& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate),
              items.end());
}

}  // namespace knobs::internal

// What C++17 lacks for containers.

#pragma once

#include <algorithm>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

template <typename Sequence, typename Predicate>
void EraseIf(Sequence& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate),
              items.end());
}

KNOBS_INTERNAL_END

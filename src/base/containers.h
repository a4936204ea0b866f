// What C++17 lacks for containers.

#ifndef KNOBS_SRC_BASE_CONTAINERS_H_
#define KNOBS_SRC_BASE_CONTAINERS_H_

#include <algorithm>

#include "knobs/version.h"

namespace knobs::internal {

template <typename Sequence, typename Predicate>
void EraseIf(Sequence& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate),
              items.end());
}

}  // namespace knobs::internal

#endif  // KNOBS_SRC_BASE_CONTAINERS_H_

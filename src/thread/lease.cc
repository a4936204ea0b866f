#include "knobs/internal/lease.h"

KNOBS_INTERNAL_BEGIN

void Lease::AddShared(int64_t views) {
  if (shared.fetch_add(views, std::memory_order_acq_rel) + views == 0) {
    delete this;
  }
}

void Lease::Disown() {
  owner.store(nullptr, std::memory_order_relaxed);
  AddShared(opened - closed - kOwned);
}

KNOBS_INTERNAL_END

#include "knobs/transaction.h"

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

void Transaction::Add(Assignment assignment) {
  // The transaction may outlive the plugin whose call site it names.
  internal::KeepLoaded(assignment.site.file);
  rep_.push_back(std::move(assignment));
}

KNOBS_INTERNAL_END_PUBLIC

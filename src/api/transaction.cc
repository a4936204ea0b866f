#include "knobs/transaction.h"

#include "base/platform.h"

namespace knobs {

void Transaction::Add(Assignment assignment) {
  // The transaction may outlive the plugin whose call site it names.
  internal::KeepLoaded(assignment.site.file);
  rep_.push_back(std::move(assignment));
}

}  // namespace knobs

// Describes one option for Config::List and Config::Explain.

#ifndef KNOBS_SRC_REPORT_EXPLAIN_H_
#define KNOBS_SRC_REPORT_EXPLAIN_H_

#include "knobs/info.h"
#include "option/entry.h"

namespace knobs::internal {

OptionInfo InfoOf(const Entry& entry);

// Returns every layer that this thread sees. This is not a read.
Explanation Explain(Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REPORT_EXPLAIN_H_

#include "knobs/transaction.h"

#include "option/entry.h"
#include "value/convert.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// The transaction may outlive the plugin that calls this, so it keeps no
// pointer to the caller's source location or to its copy of the value's type.
void Transaction::Add(internal::Entry* entry, std::string_view name,
                      const internal::Value& value, internal::CallSite site) {
  rep_.assignments.push_back(
      {entry, std::string(name),
       entry != nullptr ? WithType(*entry->type.item, value) : value,
       ToString(site)});
}

KNOBS_INTERNAL_END_PUBLIC

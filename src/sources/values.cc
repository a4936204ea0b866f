#include "sources/values.h"

#include <utility>

#include "base/errors.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/validation.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN

void ProposeValue(Entry& entry, const Input& input, Origin&& origin,
                  Proposal& proposal) {
  ReadEnvironmentOnce(entry, proposal.variables());
  absl::StatusOr<Value> value =
      ValidateOption(entry.domain(), input, origin, UserCheck::kSkip);
  if (!value.ok()) return proposal.Fail(value.status());
  // A dump lists deprecated options too, so a file that gives the default draws
  // no warning.
  if (origin.kind.source != Source::kFile ||
      !SameValue(*value, entry.definition().default_layer->value)) {
    WarnIfDeprecated(entry);
  }
  // The user's check runs in the commit, where the options it reads hold still.
  proposal.Put(entry.MakeLayer(std::move(origin), *std::move(value)));
}

void ProposeValue(std::string_view name, const Input& input, Origin&& origin,
                  Proposal& proposal) {
  Entry* entry = FindEntry(name);
  if (entry == nullptr) return RefuseUnknown(name, origin, proposal);
  WarnIfAlias(*entry, name);
  ProposeValue(*entry, input, std::move(origin), proposal);
}

void RefuseUnknown(std::string_view name, const Origin& origin,
                   Proposal& proposal) {
  // Past the limit on errors, a suggestion would be made only to be dropped.
  proposal.Fail(proposal.errors().full()
                    ? NotFound("")
                    : About(origin.ToString(), NoSuchOption(name)));
}

KNOBS_INTERNAL_END

#include "sources/values.h"

#include <utility>

#include "base/errors.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/validation.h"
#include "sources/doubtful_text.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN

std::optional<Value> ValidateProposed(Entry& entry, const Input& input,
                                      const Origin& origin,
                                      Proposal& proposal) {
  ReadEnvironmentOnce(entry, proposal.variables());
  absl::StatusOr<Value> value =
      ValidateOption(entry.domain(), input, origin, UserCheck::kSkip);
  proposal.Fail(value.status());
  if (!value.ok()) return std::nullopt;
  if (input.value == nullptr) WarnOfDoubtfulText(entry, input.text, origin);
  // A dump lists deprecated options too, so a file that gives the default draws
  // no warning.
  if (!entry.texts().deprecated.empty() &&
      (origin.kind.source != Source::kFile ||
       !SameValue(*value, CurrentDefault(entry)->value))) {
    WarnIfDeprecated(entry);
  }
  return *std::move(value);
}

void ProposeValue(Entry& entry, const Input& input, Origin&& origin,
                  Proposal& proposal) {
  // The user's check runs in the commit, where the options it reads hold still.
  if (std::optional<Value> value =
          ValidateProposed(entry, input, origin, proposal)) {
    proposal.Put(entry.MakeLayer(std::move(origin), *std::move(value)));
  }
}

void ProposeValue(std::string_view name, const Input& input, Origin&& origin,
                  Proposal& proposal) {
  if (Entry* entry = FindProposed(name, origin, proposal)) {
    ProposeValue(*entry, input, std::move(origin), proposal);
  }
}

Entry* FindProposed(std::string_view name, const Origin& origin,
                    Proposal& proposal) {
  Entry* entry = FindEntry(name);
  if (entry == nullptr) RefuseUnknown(name, origin, proposal);
  if (entry != nullptr) WarnIfAlias(*entry, name);
  return entry;
}

void RefuseUnknown(std::string_view name, const Origin& origin,
                   Proposal& proposal) {
  // Past the limit on errors, a suggestion would be made only to be dropped.
  proposal.Fail(proposal.errors().full()
                    ? NotFound("")
                    : About(origin.ToString(), NoSuchOption(name)));
}

KNOBS_INTERNAL_END

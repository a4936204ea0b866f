#include "sources/values.h"

#include <utility>

#include "base/suggestions.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/user_code.h"
#include "sources/environment.h"
#include "value/type.h"

namespace knobs::internal {

void ProposeValue(Entry& entry, Input input, Origin origin,
                  Proposal& proposal) {
  ReadEnvironmentOnce(entry);
  absl::StatusOr<Value> value =
      ValidateOption(entry.domain(), input, origin, UserCheck::kSkip);
  if (!value.ok()) return proposal.Fail(value.status());
  // A dump lists every option, so a default in a file is not a use of one.
  if (origin.kind.source != Source::kFile ||
      !SameValue(*value, entry.definition().default_layer->value)) {
    WarnIfDeprecated(entry);
  }
  // The user's check runs in the commit, where the options it reads hold still.
  proposal.Add(entry,
               [layer = entry.MakeLayer(std::move(origin), *std::move(value))](
                   State& state) {
                 absl::Status status = RunCheck(*layer);
                 if (status.ok()) state.Put(layer);
                 return status;
               });
}

void ProposeValue(std::string_view name, Input input, Origin origin,
                  Proposal& proposal) {
  Entry* entry = FindEntry(name);
  if (entry == nullptr) return FailUnknown(name, origin, proposal);
  WarnIfAlias(*entry, name);
  ProposeValue(*entry, input, std::move(origin), proposal);
}

void FailUnknown(std::string_view name, const Origin& origin,
                 Proposal& proposal) {
  const auto known = proposal.errors().full() ? std::vector<std::string_view>()
                                              : OptionNames();
  proposal.Fail(About(origin.ToString(), UnknownOption(name, known)));
}

}  // namespace knobs::internal

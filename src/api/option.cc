#include "knobs/option.h"

#include "access/winner.h"
#include "sources/first_reading.h"
#include "sources/values.h"

KNOBS_INTERNAL_BEGIN

std::string_view NameOf(const Entry& entry) { return entry.name; }

absl::Status SetValue(Entry& entry, const Value& value, CallSite site) {
  Proposal proposal;
  ProposeValue(entry, Input::Of(value), CodeAt(site), proposal);
  return proposal.Commit();
}

absl::Status SetDefaultValue(Entry& entry, const Value& value, CallSite site) {
  Proposal proposal;
  ProposeValue(entry, Input::Of(value), OriginAt(kFromNewDefault, site),
               proposal);
  return proposal.Commit();
}

absl::Status ResetValue(Entry& entry) {
  ReadEnvironmentOnce(entry);
  Proposal proposal;
  proposal.Add(entry, [](State& state) {
    state.layers.Withdraw({kFromFlag});
    state.layers.Withdraw({kFromCode});
  });
  return proposal.Commit();
}

Subscription Subscribe(Entry& entry,
                       std::function<void(Word, const void* object)> callback) {
  ReadWinner(entry);  // The callback is given the value, so this is a read.
  // Calls may be merged, so each takes the latest value and not its commit's.
  return AddObserver(
      &entry, [&entry, callback = std::move(callback),
               delivered = LayerPtr()](const Committed& /*commit*/) mutable {
        const Scope no_overrides;
        LayerPtr layer = GlobalWinners({&entry}).front();
        if (layer->error.ok() && (delivered == nullptr ||
                                  !SameValue(delivered->value, layer->value))) {
          delivered = std::move(layer);
          callback(delivered->word, delivered->object.get());
        }
        return absl::OkStatus();
      });
}

KNOBS_INTERNAL_END

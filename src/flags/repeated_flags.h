// The flags of lists and maps, which one parse may give several times.

#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "core/proposal.h"

KNOBS_INTERNAL_BEGIN

class RepeatedFlags {
 public:
  // `items` is valid. If the option has been given before, they are added to
  // the earlier ones if it is repeatable, and otherwise replace them.
  void Add(Entry& entry, Value items, Origin origin);

  // Call this after the last flag, so that a check sees all of the items.
  void Propose(Proposal& proposal);

 private:
  struct Given {
    Entry* entry;
    Value items;
    const OriginKind* kind;
    std::string origin;  // The name of the last flag's.
    bool warned = false;
  };

  std::map<size_t, Given> by_id_;
};

KNOBS_INTERNAL_END

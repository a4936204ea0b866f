// Proposes single values. Code, flags, files and presets all come through here.

#pragma once

#include <optional>
#include <string_view>

#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// These validate `input` and propose it, or else make the commit fail.
void ProposeValue(Entry& entry, const Input& input, Origin&& origin,
                  Proposal& proposal);
void ProposeValue(std::string_view name, const Input& input, Origin&& origin,
                  Proposal& proposal);

// These are the steps of ProposeValue. Each returns nothing if it has made the
// commit fail. The second leaves the user's check to the commit.
Entry* FindProposed(std::string_view name, const Origin& origin,
                    Proposal& proposal);
std::optional<Value> ValidateProposed(Entry& entry, const Input& input,
                                      const Origin& origin, Proposal& proposal);

// Makes the commit fail, because no option has this name.
void RefuseUnknown(std::string_view name, const Origin& origin,
                   Proposal& proposal);

inline Origin CodeAt(CallSite site) { return OriginAt(kFromCode, site); }

KNOBS_INTERNAL_END

// Proposes single values. Code, flags, files and presets all come through here.

#pragma once

#include <string_view>

#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// These validate `input` and propose it, or else make the commit fail.
void ProposeValue(Entry& entry, const Input& input, Origin&& origin,
                  Proposal& proposal);
void ProposeValue(std::string_view name, const Input& input, Origin&& origin,
                  Proposal& proposal);

// Makes the commit fail, because no option has this name.
void RefuseUnknown(std::string_view name, const Origin& origin,
                   Proposal& proposal);

inline Origin CodeAt(CallSite site) { return OriginAt(kFromCode, site); }

KNOBS_INTERNAL_END

// How the core reaches Abseil's flags, which it does not link, as options are
// registered. knobs/internal/definition.h declares the calls that register.

#pragma once

#include "absl/status/status.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

struct FlagHooks {
  absl::Status (*check_names)(const Domain& domain);
  absl::Status (*add_new_options)();
};

// There are none until RegisterAbslFlags is called.
void SetFlagHooks(const FlagHooks* hooks);
const FlagHooks* GetFlagHooks();

KNOBS_INTERNAL_END

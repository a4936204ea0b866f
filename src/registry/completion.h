// Checks the default and spec of a KNOBS_OPTION or of Config::Define.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Validates `definition` and fills in what is derived from it. It does not
// check the aliases, or run the user's check on the default. `bad_input` is the
// error of an option that the definition read.
absl::Status CompleteDefinition(Entry& entry, Definition& definition,
                                const Value& default_value,
                                const absl::Status& bad_input = {});

// Puts "cannot define NAME at SITE" before an error's message.
absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason);

KNOBS_INTERNAL_END

// Makes the errors that the user's parsers, checks and rules return safe to
// show.

#pragma once

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

struct ValueUnderTest {
  const Domain& domain;
  const Value& value;
};

// Makes the error's message printable and short, and takes out of it each
// secret that is in force on this thread or is among `values`. Call this in the
// UserCodeScope that the user's code ran in.
absl::Status HideSecrets(const absl::Status& error,
                         absl::Span<const ValueUnderTest> values);

KNOBS_INTERNAL_END

// Validates a value of an option, which may run the user's parser and check.
// Their errors are made safe to show.

#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "option/entry.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

// Calls Validate in a UserCodeScope, and completes its error.
absl::StatusOr<Value> ValidateFrom(const Domain& domain, const Input& input,
                                   const Origin& origin, UserCheck check);

// Runs the user's check on a layer whose value is otherwise valid.
absl::Status RunCheck(const Layer& layer);

// Makes the error's message printable and short, and takes out of it each
// secret that is in force on this thread or is among `layers`. Call this in the
// UserCodeScope that the user's code ran in.
absl::Status HideSecrets(const absl::Status& error,
                         absl::Span<const LayerPtr> layers = {});

KNOBS_INTERNAL_END

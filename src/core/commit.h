// Commits proposals, and tries again the content that sources have been
// refused.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/content.h"
#include "core/proposal.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// Calls `propose` and commits the result. If that is outdated, it starts again.
absl::Status Commit(absl::FunctionRef<void(Proposal&)> propose,
                    CommitMode mode = CommitMode::kChange);

// Edits the options in one commit that checks nothing, as a saver does.
void RestoreEach(absl::Span<Entry* const> entries, const Proposal::Step& edit);

// Returns what Commit would change, or its error.
absl::StatusOr<Outcome> Preview(absl::FunctionRef<void(Proposal&)> propose);

// New content for a source that follows something outside the program.
struct Offer {
  Origin source;
  uint64_t revision;  // Of the source's record, before the content was read.
  ContentPtr content;
  bool is_news = true;  // If false, it is what the source has in force.
};

enum class OfferMode : uint8_t { kOnce, kRetry, kPreview };

// Commits the offers as one. Returns nothing if they are outdated. kPreview
// changes nothing.
//
// With kRetry, refused content is kept until its source replaces it. After each
// commit, all such content is tried together, and then in groups: the config
// files as one, and all else alone.
std::optional<absl::StatusOr<Outcome>> CommitOffers(
    const std::vector<Offer>& offers, OfferMode mode);

// Tries the refused content now. Commit calls this itself.
void RetryRefused();

// Tells the user what a commit changed, and what a restart would.
std::vector<Change> ChangesOf(const Committed& commit);
std::vector<Change> ChangesHeldBack();

KNOBS_INTERNAL_END

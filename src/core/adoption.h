// Makes options of the flags of another library, and keeps the two in step.

#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/proposal.h"

KNOBS_INTERNAL_BEGIN

struct FlagToAdopt {
  std::unique_ptr<const ForeignFlag> flag;
  std::string_view env_prefix;  // It must live for ever.
  bool is_secret;
  bool is_reloadable;
};

// Adopts all of the flags that are not adopted yet, or none.
absl::Status Adopt(std::vector<FlagToAdopt> flags);

// False for a string that the program reads with no lock.
inline bool MayBeReloadable(const ForeignFlag& flag) {
  return flag.library().is_abseil || IsScalar(flag.type());
}

// False while this thread has a flag library's lock, or one that comes after
// it.
bool MayCallFlagLibrary();

// For Config::SetSpec. `type` is the one that the spec was written for.
absl::Status SetSpecOfAdopted(Entry& entry, const Type& type, Arguments& given);

// Proposes, as a flag's, the value that the flag's own parser has just set.
// `text` is what the parser was given, unless it was called several times.
void ProposeParsedFlag(Entry& entry, std::optional<std::string_view> text,
                       const Origin& origin, Proposal& proposal);

KNOBS_INTERNAL_END

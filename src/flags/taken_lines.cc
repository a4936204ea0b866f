#include "flags/taken_lines.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "core/checkpoint.h"
#include "core/lookup.h"
#include "core/winners.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The arguments that ParseKnownFlags returned, and the flagfile lines that it
// took.
struct LastKnownParse {
  std::vector<std::string> rest;
  std::set<std::string> lines;
  uint64_t restore_count = RestoreCount();  // A ConfigSaver undoes the parse.
};

LastKnownParse& LastParse() ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static auto* const last = new LastKnownParse;
  return *last;
}

std::string LineOf(const Token& token) {
  return Cat(token.place, " ", token.name, "=", token.text);
}

}  // namespace

TakenLines::TakenLines(absl::Span<const char* const> argv) {
  const MutexLock lock(flags_mutex);
  const LastKnownParse& last = LastParse();
  if (last.restore_count == RestoreCount() && absl::c_equal(last.rest, argv))
    lines_ = last.lines;
}

bool TakenLines::Has(const Token& token) const {
  if (lines_.empty() || lines_.count(LineOf(token)) == 0) return false;
  const Entry* entry = FindRegistered(token.name);
  return entry == nullptr || FindLayer(*entry, kFromFlag) != nullptr;
}

void RememberTakenLines(const std::vector<const Token*>& taken,
                        const std::vector<std::string>& rest) {
  LastKnownParse last;
  for (const Token* token : taken) last.lines.insert(LineOf(*token));
  if (!last.lines.empty()) last.rest = rest;
  const MutexLock lock(flags_mutex);
  LastParse() = std::move(last);
}

KNOBS_INTERNAL_END

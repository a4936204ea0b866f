#include "flags/taken_lines.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string LineOf(const Token& token) {
  return Cat(token.place, " ", token.name, "=", token.text);
}

}  // namespace

TakenLines::TakenLines(absl::Span<const char* const> argv) {
  const MutexLock lock(registry_mutex);
  const LastKnownParse& last = GetRegistry().last_known_parse;
  if (absl::c_equal(last.rest, argv)) lines_ = last.lines;
}

bool TakenLines::Has(const Token& token) const {
  if (lines_.empty() || lines_.count(LineOf(token)) == 0) return false;
  const Entry* entry = GetRegistry().names.Find(token.name);
  return entry == nullptr ||
         entry->CopyState().layers.Find({kFromFlag}) != nullptr;
}

void RememberTakenLines(const std::vector<const Token*>& taken,
                        const std::vector<std::string>& rest) {
  LastKnownParse last;
  for (const Token* token : taken) last.lines.insert(LineOf(*token));
  if (!last.lines.empty()) last.rest = rest;
  const MutexLock lock(registry_mutex);
  GetRegistry().last_known_parse = std::move(last);
}

KNOBS_INTERNAL_END

#include "registry/hook.h"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/registry.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

constinit thread_local Hook* innermost = nullptr;

constexpr size_t kShortestTellingMatch = 6;

using Replacements = std::vector<std::pair<std::string, std::string>>;

void AddSecret(const Entry& entry, const Value& value, Replacements& out) {
  if (!entry.domain().secret) return;
  out.emplace_back(ToText(entry.domain(), value), kSecretText);
  for (const Value& item : value.items) AddSecret(entry, item, out);
}

}  // namespace

Hook::Hook(Reads reads) : reads_(reads), outer_(innermost) { innermost = this; }

Hook::~Hook() { innermost = outer_; }

absl::Status Hook::AllowWrite() {
  if (innermost == nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a default, parser, check or rule may read options, but not change them");
}

Hook* Hook::Quiet() {
  return innermost != nullptr && innermost->reads_ == Reads::kQuiet ? innermost
                                                                    : nullptr;
}

absl::StatusOr<BoxPtr> Accept(const Entry& entry, Input input,
                              const Origin& origin) {
  const Hook hook;
  absl::StatusOr<Value> value = input.Accept(entry.domain());
  if (!hook.fault.ok()) return Refuse(entry, input, origin, hook.fault);
  if (!value.ok()) return Refuse(entry, input, origin, value.status());
  return std::make_shared<const Box>(*entry.type, *std::move(value));
}

absl::Status RunCheck(const Entry& entry, const Value& value) {
  if (!entry.domain().check) return absl::OkStatus();
  const Hook hook;
  const absl::Status status = entry.domain().check(value);
  if (!hook.fault.ok()) return hook.fault;
  return Redact(status, std::array{Candidate{&entry, &value}});
}

absl::Status Refuse(const Entry& entry, Input input, const Origin& origin,
                    const absl::Status& reason) {
  return input.Refuse(entry.name, entry.domain(), origin.ToString(), reason);
}

absl::StatusOr<BoxPtr> AcceptAndCheck(const Entry& entry, Input input,
                                      const Origin& origin) {
  absl::StatusOr<BoxPtr> box = Accept(entry, input, origin);
  if (!box.ok()) return box;
  const absl::Status status = RunCheck(entry, (*box)->value);
  if (!status.ok()) return Refuse(entry, input, origin, status);
  return box;
}

void GiveNotice(Entry& entry) {
  if (!entry.about.deprecated.empty() && !entry.notice_given.load() &&
      !entry.notice_given.exchange(true)) {
    Warn(
        Cat(entry.name, " is deprecated: ", Printable(entry.about.deprecated)));
  }
}

absl::Status Redact(const absl::Status& status,
                    std::span<const Candidate> candidates) {
  if (status.ok()) return status;
  Replacements secrets;
  const RegistryLock lock;
  for (const Entry* entry : GetRegistry().entries) {
    if (entry->default_box == nullptr || !entry->domain().secret) continue;
    AddSecret(*entry, entry->ValueIn(entry->state)->value, secrets);
    if (const Overlay* overlay = FindOverride(entry->slot)) {
      AddSecret(*entry, entry->BoxOf(overlay->word)->value, secrets);
    }
  }
  // A short one would match by chance, which garbles the error and reveals it.
  std::erase_if(secrets, [](const auto& secret) {
    return secret.first.size() < kShortestTellingMatch;
  });
  for (const auto& [entry, value] : candidates)
    AddSecret(*entry, *value, secrets);
  return {status.code(),
          Printable(absl::StrReplaceAll(status.message(), secrets))};
}

}  // namespace knobs::internal

#include "etcd/replica.h"

#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

static size_t BytesOf(const EtcdKey& key) {
  constexpr size_t kOverhead = 100;
  return kOverhead + key.key.size() + key.text->size();
}

absl::Status Replica::Apply(const std::vector<EtcdKey>& changes) {
  size_t bytes = bytes_;
  for (const EtcdKey& key : changes) {
    const auto old = keys_.find(key.key);
    if (old != keys_.end()) bytes -= BytesOf(old->second);
    if (key.text.has_value()) bytes += BytesOf(key);
  }
  constexpr size_t kMaxBytes = size_t{8} << 20U;
  if (bytes > kMaxBytes) {
    return Error(absl::StatusCode::kResourceExhausted,
                 "the prefix holds more than the limit of 8 MiB");
  }
  bytes_ = bytes;
  for (const EtcdKey& key : changes) {
    keys_.erase(key.key);
    if (key.text.has_value()) keys_.emplace(key.key, key);
  }
  return absl::OkStatus();
}

std::vector<EtcdKey> Replica::ChangesSince(const Replica& older) const {
  std::vector<EtcdKey> changes;
  for (const auto& [key, stored] : keys_) {
    const auto old = older.keys_.find(key);
    if (old == older.keys_.end() || old->second.text != stored.text)
      changes.push_back(stored);
  }
  for (const auto& [key, stored] : older.keys_) {
    if (keys_.count(key) == 0) changes.push_back({key, std::nullopt, revision});
  }
  return changes;
}

KNOBS_INTERNAL_END

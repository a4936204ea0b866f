#include "core/source_table.h"

#include <map>

#include "absl/time/clock.h"
#include "base/containers.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::atomic<bool> any_source_is_refused{false};

// Returns the path of the secret file that a layer came from, if any.
const std::string* SecretPathOf(const LayerPtr& layer) {
  return layer && layer->origin.details ? &layer->origin.details->file
                                        : nullptr;
}

}  // namespace

std::atomic<uint64_t> sources_version{0};

void SourceRecord::Supersede(const Content& newer) {
  for (Refused& older : refused) {
    ContentPtr rest = newer.Leaves(older.content);
    if (rest == older.content) continue;
    older = {std::move(rest), older.error};
    Revise();
  }
  EraseIf(refused, [](const Refused& older) { return !older.content; });
}

void SourceRecord::NoteChange() {
  ++generation;
  changed_at = loaded_at = absl::Now();
}

void SourceRecord::Revise() { revision = ++sources_version; }

SourceTable& SourceTable::Get() {
  static auto* const table = new SourceTable;
  return *table;
}

SourceRecord* SourceTable::Find(const Origin& source) {
  const auto found = records_.find(KeyOf(source));
  return found != records_.end() ? &found->second : nullptr;
}

uint64_t SourceTable::RevisionOf(const Origin& source) const {
  const auto found = records_.find(KeyOf(source));
  return found != records_.end() ? found->second.revision : 0;
}

void SourceTable::Index(const SourceKey& key, const SourceRecord* record) {
  ++sources_version;
  skipped_version_ += skipping_.erase(key);
  refused_.erase(key);
  if (record != nullptr && !record->skipped.empty()) {
    skipping_.insert(key);
    ++skipped_version_;
  }
  if (record != nullptr && !record->refused.empty()) refused_.insert(key);
  any_source_is_refused = !refused_.empty();
}

void SourceTable::Edit(const Origin& source,
                       absl::FunctionRef<void(SourceRecord&)> edit) {
  const auto [at, is_new] = records_.try_emplace(KeyOf(source));
  SourceRecord& record = at->second;
  if (is_new) {
    record.kind = &source.kind;
    record.place = NextPlace();
    record.Revise();
  }
  edit(record);
  Index(at->first, &record);
}

void SourceTable::Erase(const Origin& source) {
  const SourceKey key = KeyOf(source);
  records_.erase(key);
  Index(key, nullptr);
}

void SourceTable::Restore(Records& saved) {
  records_.swap(saved);
  for (const auto& [key, record] : saved) Index(key, nullptr);
  for (auto& [key, record] : records_) {
    // An option that was first used since may still have the source's value.
    if (const auto newer = saved.find(key); newer != saved.end())
      record.entries.merge(newer->second.entries);
    record.Revise();
    Index(key, &record);
  }
}

void SourceTable::FollowSecretFile(Entry& entry, const LayerPtr& before,
                                   const LayerPtr& after) {
  const std::string* old_path = SecretPathOf(before);
  const std::string* path = SecretPathOf(after);
  if (old_path != nullptr && (path == nullptr || *path != *old_path)) {
    const Origin source = {kFromSecretFile, *old_path};
    SourceRecord* record = Find(source);
    if (record != nullptr) record->entries.erase(&entry);
    if (record != nullptr && record->entries.empty()) Erase(source);
  }
  if (path == nullptr || after == before) return;
  const std::optional<size_t> hash = after->origin.details->content_hash;
  Edit({kFromSecretFile, *path}, [&](SourceRecord& record) {
    record.entries.insert(&entry);
    if (record.file && record.file->hash == hash) return;
    if (hash.has_value()) record.file = {*hash};
    record.refused.clear();
    record.NoteChange();
    record.Revise();
  });
}

bool AnySourceIsRefused() { return any_source_is_refused.load(); }

absl::Status FindBadValueLocked(const SourceKey& key,
                                const SourceRecord& record) {
  const bool is_secret_file = key.first == kFromSecretFile.label;
  const Origin source = {is_secret_file ? kFromVariable : *record.kind,
                         key.second};
  for (Entry* entry : record.entries) {
    const LayerPtr layer = entry->state().layers.Find(source);
    if (layer && !layer->error.ok() && !entry->retired()) return layer->error;
  }
  return absl::OkStatus();
}

bool SetStoreError(const Origin& source, absl::Status error) {
  const MutexLock lock(registry_mutex);
  SourceRecord* record = SourceTable::Get().Find(source);
  if (record != nullptr) record->store_error = std::move(error);
  return record != nullptr;
}

std::vector<LoadedFile> LoadedFiles() {
  const MutexLock lock(registry_mutex);
  std::map<uint64_t, LoadedFile> by_place;
  for (const auto& [key, record] : SourceTable::Get().records()) {
    if (!record.file.has_value()) continue;
    by_place.emplace(record.place, LoadedFile{{*record.kind, key.second},
                                              record.revision,
                                              *record.file,
                                              !record.refused.empty()});
  }
  std::vector<LoadedFile> files;
  files.reserve(by_place.size());
  for (auto& [place, file] : by_place) files.push_back(std::move(file));
  return files;
}

KNOBS_INTERNAL_END

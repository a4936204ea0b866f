#include "sources/reload.h"

#include <map>
#include <utility>

#include "base/read_file.h"
#include "registry/computed.h"
#include "registry/registry.h"
#include "sources/config_file.h"
#include "sources/environment.h"
#include "sources/outcomes.h"

KNOBS_INTERNAL_BEGIN

FileList FileList::Now() {
  FileList list;
  const MutexLock lock(registry_mutex);
  list.version = sources_version;
  std::map<uint64_t, File> by_place;
  for (const auto& [key, source] : GetRegistry().sources) {
    if (source.file.has_value() && !source.file->is_stream)
      by_place.emplace(source.place, File{key.second, *source.file});
  }
  for (auto& [place, file] : by_place) {
    list.hashes.push_back(file.loaded.content_hash);
    list.files.push_back(std::move(file));
  }
  for (const Entry* entry : GetRegistry().secrets) {
    LayerPtr layer = entry->state().layers.Find({kFromVariable});
    const OriginDetails* details =
        layer != nullptr ? layer->origin.details.get() : nullptr;
    if (entry->state().retired || details == nullptr || !details->content_hash)
      continue;
    list.hashes.push_back(*details->content_hash);
    list.secrets.push_back(std::move(layer));
  }
  return list;
}

FileReading FileReading::Of(const FileList& list) {
  FileReading reading;
  for (const FileList::File& file : list.files) {
    reading.files.push_back(IsStream(file.path) ? PathContents{BecameAStream()}
                                                : ReadContents(file.path));
    reading.hashes.push_back(reading.files.back().Hash());
  }
  for (const LayerPtr& layer : list.secrets) {
    reading.secrets.push_back(ReadSecretFileAgain(layer->origin));
    reading.hashes.push_back(
        *reading.secrets.back().origin.details->content_hash);
  }
  return reading;
}

std::optional<absl::StatusOr<Outcome>> CommitReading(
    const FileList& list, const FileReading& reading) {
  Proposal proposal;
  IgnoredKeys ignored;
  for (size_t i = 0; i < list.files.size(); ++i) {
    const Replacement how = {
        /*keeps_place=*/true,
        LoadedFile{list.files[i].loaded.options, reading.hashes[i]},
        list.version};
    ProposeContents(list.files[i].path, reading.files[i], how, proposal,
                    ignored);
  }
  for (size_t i = 0; i < list.secrets.size(); ++i) {
    ProposeSecretFile(list.secrets[i], reading.secrets[i], proposal);
  }
  absl::StatusOr<Outcome> outcome = CommitWithOutcome(proposal, ignored);
  if (proposal.outdated()) return std::nullopt;
  if (outcome.ok() && !list.secrets.empty()) ReviewComputedDefinitions();
  return outcome;
}

// Files of one Kubernetes volume change together, but are read in turn. Two
// readings that agree are of one version.
static FileReading ReadUntilSteady(const FileList& list) {
  constexpr int kMostReadings = 10;
  FileReading reading = FileReading::Of(list);
  for (int count = 1; count < kMostReadings && reading.hashes != list.hashes;
       ++count) {
    const std::vector<size_t> before = std::move(reading.hashes);
    reading = FileReading::Of(list);
    if (reading.hashes == before) break;
  }
  return reading;
}

absl::StatusOr<Outcome> ReloadAllFiles() {
  while (true) {
    const FileList list = FileList::Now();
    if (auto outcome = CommitReading(list, ReadUntilSteady(list)))
      return *std::move(outcome);
  }
}

KNOBS_INTERNAL_END

// Reads every loaded file and secret file again, when asked or when they
// change.
//
// The watcher compares contents, not sizes and times. A change may keep both,
// and a network mount may cache them.

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/read_file.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/start_up.h"
#include "files/config_file.h"
#include "knobs/files.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Hashes = std::vector<size_t>;

// What a config file or a secret file held when it was read.
class FileContent final : public Content {
 public:
  explicit FileContent(std::function<void(Proposal&)> propose)
      : propose_(std::move(propose)) {}
  void Propose(Proposal& proposal) const override { propose_(proposal); }

 private:
  const std::function<void(Proposal&)> propose_;
};

Hashes HashesInForce(const std::vector<LoadedFile>& files) {
  Hashes hashes;
  for (const LoadedFile& file : files) hashes.push_back(file.state.hash);
  return hashes;
}

// What the files held when they were read.
struct FileReadings {
  // This takes no lock.
  explicit FileReadings(const std::vector<LoadedFile>& files) {
    for (const LoadedFile& file : files) {
      ContentPtr content = file.source.kind.named
                               ? ReadConfig(file)
                               : ReadSecret(file.source.name);
      offers.push_back({file.source, file.revision, std::move(content),
                        hashes.back() != file.state.hash});
    }
  }

  ContentPtr ReadConfig(const LoadedFile& file) {
    const std::string& path = file.source.name;
    const auto contents = std::make_shared<const PathContents>(
        IsStream(path) ? PathContents{BecameAStream()} : ReadContents(path));
    const FileState state = {contents->Hash(), file.state.ignore_unknown};
    hashes.push_back(state.hash);
    return std::make_shared<FileContent>(
        [=, source = file.source](Proposal& proposal) {
          SourceUpdate& update =
              proposal.Update(source, SourceUpdate::Action::kReplace);
          update.file = state;
          LoadContents(contents, state.ignore_unknown, update, proposal);
        });
  }

  ContentPtr ReadSecret(const std::string& path) {
    const SecretFile file = IsStream(path) ? SecretFile{path, BecameAStream()}
                                           : SecretFile::Read(path);
    hashes.push_back(file.Hash());
    return std::make_shared<FileContent>(
        [file](Proposal& proposal) { ProposeSecretFile(file, proposal); });
  }

  std::vector<Offer> offers;
  Hashes hashes;
};

// Files of one Kubernetes volume change together, but are read in turn. Two
// readings that agree are of one version.
FileReadings ReadUntilSteady(const std::vector<LoadedFile>& files) {
  constexpr int kMostReadings = 10;
  FileReadings readings(files);
  const Hashes in_force = HashesInForce(files);
  for (int count = 1; count < kMostReadings && readings.hashes != in_force;
       ++count) {
    const Hashes before = std::move(readings.hashes);
    readings = FileReadings(files);
    if (readings.hashes == before) break;
  }
  return readings;
}

void WarnOfOutcome(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok())
    return WarnUnlessOk(About("the files were not reloaded", outcome.status()));
  if (!outcome->needs_restart.empty())
    Warn(Cat("a restart is needed to change ",
             Join(outcome->needs_restart, ", ")));
}

class Watcher {
 public:
  explicit Watcher(WatchOptions options) : options_(std::move(options)) {}

  void operator()(BackgroundThread& thread) {
    do {
      if (version_ != sources_version.load()) {
        const Hashes old = HashesInForce(files_);
        ListFiles();
        if (HashesInForce(files_) != old) tried_ = false;
      }
      const FileReadings readings(files_);
      if (readings.hashes != last_seen_) {
        last_seen_ = readings.hashes;
        tried_ = false;
      } else if (!tried_ &&
                 (readings.hashes != HashesInForce(files_) || refused_)) {
        thread.RunUserCode([&] { Reload(readings, thread); });
      }
    } while (thread.Sleep(absl::ToChronoNanoseconds(options_.period)));
  }

 private:
  void ListFiles() {
    version_ = sources_version.load();
    files_ = LoadedFiles();
  }

  void Reload(const FileReadings& readings, const BackgroundThread& thread) {
    tried_ = true;  // Even if the user's code throws.
    const auto outcome = CommitOffers(readings.offers, IfRefused::kRetry);
    tried_ = outcome.has_value();
    if (!tried_) return;
    ListFiles();  // Its own commit is no reason to try again.
    refused_ = !outcome->ok();
    if (!thread.stopped()) options_.on_reload(*outcome);
  }

  WatchOptions options_;
  std::vector<LoadedFile> files_;
  uint64_t version_ = 0;  // What sources_version was for that list.
  Hashes last_seen_;

  // A reload has been tried since the files, or what is in force, last changed.
  bool tried_ = false;

  // The last reload was refused. So `on_reload` is to be told of the next, even
  // if the files are by then what is in force.
  bool refused_ = false;
};

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::StatusOr<Outcome> ReloadFiles() {
  while (true) {
    auto outcome =
        CommitOffers(internal::ReadUntilSteady(internal::LoadedFiles()).offers,
                     internal::IfRefused::kRetry);
    if (outcome.has_value()) return *std::move(outcome);
  }
}

Subscription WatchFiles(WatchOptions options) {
  if (!options.on_reload) options.on_reload = &internal::WarnOfOutcome;
  options.period =
      std::clamp(options.period, absl::Milliseconds(1), absl::Hours(24));
  absl::StatusOr<std::shared_ptr<void>> thread =
      internal::BackgroundThread::Start(internal::Watcher(options));
  if (thread.ok())
    return internal::Access::Make<Subscription>(*std::move(thread));
  options.on_reload(thread.status());
  return {};
}

KNOBS_INTERNAL_END_PUBLIC

// Reads every loaded file and secret file again, when asked or when they
// change.
//
// The watcher compares contents, not sizes and times. A change may keep both,
// and a network mount may cache them.

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/start_up.h"
#include "files/file_loader.h"
#include "knobs/files.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN
namespace {

// What a config file or a secret file held when it was read.
class FileContent final : public Content {
 public:
  explicit FileContent(std::function<void(Proposal&)> propose)
      : propose_(std::move(propose)) {}
  void Propose(Proposal& proposal) const override { propose_(proposal); }

 private:
  const std::function<void(Proposal&)> propose_;
};

// What one loaded path held when it was read.
struct Look {
  ContentsPtr contents;
  size_t hash;
  Offer offer;
};

Look LookAt(const LoadedFile& file, const ContentsPtr& contents) {
  size_t hash = contents->Hash();
  std::function<void(Proposal&)> propose = [=](Proposal& proposal) {
    LoadContents(contents, file.state,
                 proposal.Update(file.source, SourceUpdate::Action::kReplace),
                 proposal);
  };
  if (!file.source.kind.named) {
    absl::StatusOr<std::string> bytes = InvalidArgument("it is a directory");
    if (!contents->is_directory && contents->error.ok())
      bytes = contents->files.begin()->second;
    if (!contents->error.ok()) bytes = contents->error;
    const SecretFile secret(file.source.name, bytes, /*stream=*/false);
    hash = secret.Hash();
    propose = [secret](Proposal& proposal) {
      ProposeSecretFile(secret, proposal);
    };
  }
  return {contents,
          hash,
          {file.source, file.revision,
           std::make_shared<FileContent>(std::move(propose)),
           hash != file.state.hash}};
}

std::vector<Look> LookAt(const std::vector<LoadedFile>& files) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const LoadedFile& file : files) paths.push_back(file.source.name);
  std::vector<Look> looks;
  for (const ContentsPtr& contents : ReadTogether(paths, Streams::kRefuse))
    looks.push_back(LookAt(files[looks.size()], contents));
  return looks;
}

// True if a file has been renamed over, or a link swapped, since `before`.
bool IsAnotherFile(const PathContents& now, const PathContents& before) {
  return absl::c_any_of(before.found, [&](const auto& old) {
    const auto file = now.found.find(old.first);
    return old.second.inode != 0 &&
           (file != now.found.end() ? file->second.inode != old.second.inode
                                    : now.links != before.links);
  });
}

// True if `now` only adds to `before`, as it does while it is being written.
bool Extends(const PathContents& now, const PathContents& before) {
  return absl::c_all_of(before.files, [&](const auto& old) {
    const auto file = now.files.find(old.first);
    return file != now.files.end() && StartsWith(file->second, old.second);
  });
}

absl::StatusOr<Outcome> ReloadAll(OfferMode mode) {
  while (true) {
    std::vector<Offer> offers;
    for (const Look& look : LookAt(LoadedFiles())) offers.push_back(look.offer);
    auto outcome = CommitOffers(offers, mode);
    if (outcome.has_value()) return *std::move(outcome);
  }
}

void WarnOfOutcome(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok())
    return WarnUnlessOk(About("the files were not reloaded", outcome.status()));
  if (!outcome->needs_restart.empty())
    Warn(Cat("a restart is needed to change ",
             Join(outcome->needs_restart, ", ")));
}

// Reloads once the files have held still for a period. If some keep being
// replaced, it reloads every few periods anyway. A file that a writer has open,
// or that is still growing, is left as it was.
class Watcher {
 public:
  explicit Watcher(WatchOptions options) : options_(std::move(options)) {}

  void Run(BackgroundThread& thread) {
    while (thread.Sleep(absl::ToChronoNanoseconds(options_.period))) {
      const std::vector<Offer> offers = LookForChanges();
      if (!offers.empty()) thread.RunUserCode([&] { Reload(offers, thread); });
    }
    for (const LoadedFile& file : files_) SetStoreError(file.source, {});
  }

  // Returns the offers to commit now, if any.
  std::vector<Offer> LookForChanges() {
    if (version_ != sources_version.load()) ListFiles();
    writers_->BeginLook();
    std::vector<Offer> offers;
    std::map<std::string, Seen> seen;
    bool is_changing = false;
    bool is_due = false;
    const std::vector<Look> looks = LookAt(files_);
    std::vector<bool> is_whole;
    std::set<std::string> held_links;
    for (const Look& look : looks) {
      const LoadedFile& file = files_[is_whole.size()];
      const Seen& last = seen_[file.source.ToString()];
      Seen& now = seen[file.source.ToString()] = {look.contents, look.hash};
      const bool is_new = !last.contents || last.hash != now.hash;
      for (const auto& [path, found] : look.contents->found) {
        now.is_busy |=
            writers_->WasBusy(path, found.bytes_read, is_new || last.is_busy);
      }
      now.was_replaced =
          is_new && last.contents && !Extends(*now.contents, *last.contents);
      is_changing |= is_new && !now.is_busy;
      if (now.is_busy || last.is_busy) {
        SetStoreError(file.source, now.is_busy && look.offer.is_news
                                       ? Error(absl::StatusCode::kUnavailable,
                                               file.source.ToString() +
                                                   ": a writer has it open")
                                       : absl::OkStatus());
      }

      // A writer may have closed the file only after this look read it.
      is_whole.push_back(
          !now.is_busy &&
          ((!is_new && !last.is_busy) ||
           (now.was_replaced && last.was_replaced) ||
           (last.contents && IsAnotherFile(*now.contents, *last.contents))));
      for (const auto& link : look.contents->links) {
        if (!is_whole.back() && !absl::c_linear_search(file.state.links, link))
          held_links.insert(link.first);
      }
    }
    // A file that is left as it was holds back all that share its swapped link.
    const auto is_held = [&](const auto& link) {
      return held_links.count(link.first) != 0;
    };
    wanted_.clear();
    for (size_t i = 0; i < looks.size(); ++i) {
      const bool is_offered =
          is_whole[i] && absl::c_none_of(looks[i].contents->links, is_held);
      wanted_.push_back(is_offered ? looks[i].hash : files_[i].state.hash);
      if (!is_offered) continue;
      offers.push_back(looks[i].offer);
      is_due |= looks[i].offer.is_news || files_[i].is_refused;
    }
    is_due |= refused_ && offers.size() == looks.size();
    seen_ = std::move(seen);

    constexpr int kMostChangingLooks = 3;
    if (is_changing && ++changing_looks_ < kMostChangingLooks) return {};
    changing_looks_ = 0;
    if (!is_due || tried_ == Attempt()) offers.clear();
    return offers;
  }

 private:
  struct Seen {
    ContentsPtr contents{};
    size_t hash = 0;
    bool is_busy = false;
    bool was_replaced = false;  // Since the look before.
  };

  void ListFiles() {
    version_ = sources_version.load();
    files_ = LoadedFiles();
  }

  // Equal contents are tried again only if someone else has changed a source.
  std::vector<uint64_t> Attempt() const {
    std::vector<uint64_t> attempt(wanted_.begin(), wanted_.end());
    for (const LoadedFile& file : files_) attempt.push_back(file.revision);
    return attempt;
  }

  void Reload(const std::vector<Offer>& offers,
              const BackgroundThread& thread) {
    const auto outcome = CommitOffers(offers, OfferMode::kRetry);
    if (!outcome.has_value()) return;
    ListFiles();
    tried_ = Attempt();
    refused_ = !outcome->ok();
    if (!thread.stopped()) options_.on_reload(*outcome);
  }

  const WatchOptions options_;
  std::vector<LoadedFile> files_;
  uint64_t version_ = 0;  // What sources_version was for that list.
  const std::unique_ptr<os::OpenWriters> writers_ =
      os::OpenWriters::Make(std::chrono::minutes(1));
  std::map<std::string, Seen> seen_;  // At the last look, by source.
  int changing_looks_ = 0;
  // For each file, the hash that is to be in force.
  std::vector<size_t> wanted_;
  std::vector<uint64_t> tried_;

  // The last reload was refused. So `on_reload` is to be told of the next, even
  // if the files are by then what is in force.
  bool refused_ = false;
};

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::StatusOr<Outcome> ReloadFiles() {
  return internal::ReloadAll(internal::OfferMode::kRetry);
}

absl::StatusOr<Outcome> PreviewReload() {
  return internal::ReloadAll(internal::OfferMode::kPreview);
}

Subscription WatchFiles(WatchOptions options) {
  if (!options.on_reload) options.on_reload = &internal::WarnOfOutcome;
  options.period =
      std::clamp(options.period, absl::Milliseconds(1), absl::Hours(24));
  const auto watcher = std::make_shared<internal::Watcher>(options);
  watcher->LookForChanges();  // So that it knows of every later writer.
  absl::StatusOr<std::shared_ptr<void>> thread =
      internal::BackgroundThread::Start(
          [watcher](internal::BackgroundThread& self) { watcher->Run(self); });
  if (thread.ok())
    return internal::Access::Make<Subscription>(*std::move(thread));
  options.on_reload(thread.status());
  return {};
}

KNOBS_INTERNAL_END_PUBLIC

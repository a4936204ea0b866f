#include "etcd/status_key.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::vector<std::string> NamesOfSecrets() {
  std::vector<std::string> names;
  for (const OptionInfo& info : Config::Global().List()) {
    if (!info.secret) continue;
    names.push_back(info.name);
    names.insert(names.end(), info.aliases.begin(), info.aliases.end());
  }
  return names;
}

}  // namespace

StatusKey::StatusKey(EtcdOptions options, std::string provider)
    : options_(std::move(options)),
      provider_(std::move(provider)),
      period_(std::max(options_.timeout, absl::Seconds(1))) {}

void StatusKey::Update(const std::string& endpoint, const Replica& replica,
                       std::vector<std::string> hidden) {
  const std::lock_guard<std::mutex> lock(mutex_);
  progress_ = {endpoint, replica.revision, replica.size(), std::move(hidden)};
  is_news_ = true;
  changed_.notify_one();
}

void StatusKey::Run(BackgroundThread& thread) {
  Progress progress;
  absl::Status last_error;
  for (Deadline renewal = Now();;) {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait_until(lock, renewal,
                        [&] { return is_news_ || thread.stopped(); });
    if (thread.stopped()) break;
    if (std::exchange(is_news_, false)) {
      if (progress.endpoint != progress_.endpoint)
        gateway_.Use(progress_.endpoint);
      progress = std::move(progress_);
    }
    lock.unlock();

    // A refused value may come to be accepted with no change in etcd. So the
    // status is worked out at each renewal too.
    absl::Status status;
    if (Now() >= renewal || lease_ == 0) {
      renewal = Now() + absl::ToChronoNanoseconds(period_);
      status = Renew();
    }
    std::string text;
    thread.RunUserCode([&] { text = Describe(progress); });
    if (status.ok() && !text.empty()) status = Write(text);
    if (!status.ok()) {
      gateway_.Use(progress.endpoint);
      written_.clear();
    }
    // The watch reports an outage itself.
    if (std::exchange(last_error, status) == status || status.ok() ||
        absl::IsUnavailable(status) || absl::IsNotFound(status))
      continue;
    thread.RunUserCode([&] {
      Warn(absl::StrCat("cannot keep a status key under ",
                        Escaped(options_.status_prefix),
                        " in etcd: ", status.message()));
    });
  }
  if (lease_ == 0) return;
  Gateway last(options_);  // The other has been interrupted.
  last.Use(progress.endpoint);
  last.RevokeLease(lease_, Now() + std::chrono::milliseconds(500))
      .IgnoreError();
}

void StatusKey::Interrupt() {
  gateway_.Interrupt();
  const std::lock_guard<std::mutex> lock(mutex_);
  changed_.notify_one();
}

std::string StatusKey::Describe(const Progress& progress) {
  SourceInfo source;
  for (SourceInfo& other : Config::Global().Sources()) {
    if (other.name == provider_) source = std::move(other);
  }
  // Listing every option is slow. A plugin may add secrets, and then takes keys
  // that were ignored, or is given new ones.
  const std::pair counts(progress.keys, source.ignored.size());
  if (std::exchange(counts_when_listed_, counts) != counts)
    secrets_ = NamesOfSecrets();
  std::vector<std::string> needs_restart;
  for (const Change& change : Config::Global().NeedsRestart())
    needs_restart.push_back(change.name);
  constexpr size_t kMostErrorBytes = 2000;
  return Dynamic(Dynamic::Map{
                     {"prefix", options_.prefix},
                     {"host", HostName()},
                     {"pid", getpid()},
                     {"revision", progress.revision},
                     {"keys", progress.keys},
                     {"error", source.error.ok()
                                   ? Dynamic()
                                   : std::string(source.error.message().substr(
                                         0, kMostErrorBytes))},
                     {"needs_restart", needs_restart},
                     {"ignored", source.ignored},
                     {"hidden", progress.hidden},
                     {"secrets", secrets_}})
      .ToJson();
}

absl::Status StatusKey::Renew() {
  if (lease_ != 0) {
    absl::Status status = gateway_.RenewLease(lease_, Soon());
    if (!absl::IsNotFound(status)) return status;
  }
  const absl::StatusOr<uint64_t> lease =
      gateway_.GrantLease(absl::ToInt64Seconds(3 * period_), Soon());
  lease_ = lease.value_or(0);
  written_.clear();
  return lease.status();
}

absl::Status StatusKey::Write(const std::string& text) {
  if (text == written_) return absl::OkStatus();
  written_ = text;
  return gateway_.PutLeased(
      absl::StrCat(options_.status_prefix, kProcessKeys, lease_), text, lease_,
      Soon());
}

KNOBS_INTERNAL_END

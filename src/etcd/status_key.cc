#include "etcd/status_key.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// True only if the key surely names an option that is no secret.
bool IsPlainKey(const std::string& key) {
  std::string name = absl::StrReplaceAll(key, {{"-", "_"}, {".", "_"}});
  absl::StatusOr<AnyOption> option = Config::Global().Find(name);
  absl::AsciiStrToLower(&name);
  if (!option.ok()) option = Config::Global().Find(name);
  return option.ok() && !option->Info().secret;
}

}  // namespace

StatusKey::StatusKey(EtcdOptions options, std::string provider)
    : options_(std::move(options)),
      provider_(std::move(provider)),
      period_(std::max(options_.timeout, absl::Seconds(1))) {}

void StatusKey::Update(const std::string& endpoint, const Replica& replica) {
  Progress progress = {endpoint, replica.revision, {}};
  for (const auto& [key, stored] : replica.keys())
    progress.keys.push_back(
        key.substr(std::min(options_.prefix.size(), key.size())));
  const std::lock_guard<std::mutex> lock(mutex_);
  progress_ = std::move(progress);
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
      is_plain_.clear();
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
  const std::set<std::string> ignored(source.ignored.begin(),
                                      source.ignored.end());
  std::vector<std::string> secret;
  for (const std::string& key : progress.keys) {
    if (ignored.count(key) != 0) continue;
    const auto [known, is_new] = is_plain_.emplace(key, false);
    if (is_new) known->second = IsPlainKey(key);
    if (!known->second) secret.push_back(key);
  }
  std::vector<std::string> needs_restart;
  for (const Change& change : Config::Global().NeedsRestart())
    needs_restart.push_back(change.name);
  constexpr size_t kMostErrorBytes = 2000;
  return Dynamic(Dynamic::Map{
                     {"prefix", options_.prefix},
                     {"host", HostName()},
                     {"pid", getpid()},
                     {"revision", progress.revision},
                     {"keys", progress.keys.size()},
                     {"error", source.error.ok()
                                   ? Dynamic()
                                   : std::string(source.error.message().substr(
                                         0, kMostErrorBytes))},
                     {"needs_restart", needs_restart},
                     {"ignored", source.ignored},
                     {"secret", secret}})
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

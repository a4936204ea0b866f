#include "knobs/etcd.h"

#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "etcd/follower.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN
namespace {

void WarnOfUpdate(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok()) return Warn(std::string(outcome.status().message()));
  for (const std::string& name : outcome->needs_restart)
    Warn("a restart is needed to change " + name);
}

// Makes each endpoint a URL. Returns what is wrong with the options, or null.
// An endpoint may hold a password, so none is quoted.
const char* CompleteOptions(EtcdOptions& options) {
  if (options.endpoints.empty()) return ".endpoints is empty";
  if (options.prefix.empty())
    return ".prefix is empty, which would follow every key";
  if (options.timeout < absl::Milliseconds(1) ||
      options.timeout > absl::Hours(24))
    return ".timeout must be from 1 ms to a day";
  if (options.cert_file.empty() && !options.key_file.empty())
    return ".key_file needs .cert_file";
  if (options.user.empty() && !options.password.empty())
    return ".password needs .user";
  const bool has_tls_file =
      !options.ca_file.empty() || !options.cert_file.empty();
  for (std::string& endpoint : options.endpoints) {
    absl::string_view rest =
        absl::StripSuffix(absl::StripAsciiWhitespace(endpoint), "/");
    const bool is_plain = absl::ConsumePrefix(&rest, "http://");
    const bool is_tls =
        (!is_plain && absl::ConsumePrefix(&rest, "https://")) || has_tls_file;
    if (is_plain && is_tls)
      return "an endpoint begins with http://, so the TLS files would not be "
             "used";
    if (absl::StrContains(rest, '@'))
      return "an endpoint has a user in it; give .user and .password";
    if (rest.empty() || rest.find_first_of("/?#,") != absl::string_view::npos ||
        !absl::c_all_of(rest, absl::ascii_isgraph)) {
      return "an endpoint is not host:port, http://host:port or "
             "https://host:port";
    }
    endpoint = absl::StrCat(is_tls ? "https://" : "http://", rest);
  }
  if (!options.on_update) options.on_update = &WarnOfUpdate;
  return nullptr;
}

}  // namespace
KNOBS_INTERNAL_END

absl::StatusOr<knobs::Subscription> knobs::WatchEtcd(EtcdOptions options) {
  if (const char* why = internal::CompleteOptions(options)) {
    return internal::Error(absl::StatusCode::kInvalidArgument,
                           absl::StrCat("WatchEtcd: ", why));
  }
  const internal::NoCancellation no_cancellation;
  const auto follower =
      std::make_shared<internal::Follower>(std::move(options));
  if (absl::Status status = follower->Start(); !status.ok()) return status;
  auto thread = internal::BackgroundThread::Start(
      [follower](internal::BackgroundThread& self) { follower->Run(self); },
      [follower] { follower->Interrupt(); });
  if (!thread.ok()) return thread.status();
  return internal::Access::Make<Subscription>(*std::move(thread));
}

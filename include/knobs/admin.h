// Lets operators see and change a running program. Link knobs::admin.
//
//   absl::StatusOr<knobs::Subscription> admin = knobs::ServeAdmin(
//       {.socket = "/run/app/knobs.sock", .state_file = "/var/lib/app/knobs"});
//
//   $ knobsctl -s /run/app/knobs.sock set app_qps=50 --for 10m

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/subscription.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

struct AdminOptions {
  // A Unix socket that only this process's user may open. If this is empty,
  // requests come only through HandleAdmin.
  std::filesystem::path socket{};

  // Keeps the live values and their history across restarts.
  std::filesystem::path state_file{};

  // The only options that may be changed. If this is empty, all may be, except
  // secrets and kStartup options, which never may.
  std::vector<std::string> writable{};
};

// Applies the state file, and serves until the subscription ends. The values
// are those of the live provider "knobs admin", and stay after that. Call this
// after parsing, opening plugins and WatchEtcd.
//
// It fails, and changes nothing, if the state file is damaged or has a value
// that is refused, if another process has the socket or the file, or if this
// process is serving already. A forked child serves nothing, and its values
// do not expire, until it calls this itself.
absl::StatusOr<Subscription> ServeAdmin(const AdminOptions& options);

struct AdminRequest {
  std::string method;  // "GET" or "POST".
  std::string path;    // As in "/status", less the prefix where you serve it.
  std::string body{};

  // Is called before a POST, and returns the actor or why there is none. An
  // empty actor stands for the one that the body names. Without this function,
  // every POST is refused.
  std::function<absl::StatusOr<std::string>()> authorize{};
};

struct AdminReply {
  int status = 200;  // HTTP's.
  std::string content_type;
  std::string body;
};

// Answers a request that came to your own HTTP server. It shows every value but
// the secrets, so let only operators reach it. To set a value, ServeAdmin must
// be running. This is thread-safe.
//
//   const knobs::AdminReply reply = knobs::HandleAdmin({"GET", "/metrics"});
AdminReply HandleAdmin(const AdminRequest& request);

KNOBS_INTERNAL_END_PUBLIC

// Follows options that are kept in etcd. Link knobs::etcd.
//
//   absl::StatusOr<knobs::Subscription> watch = knobs::WatchEtcd(
//       {.endpoints = {"etcd-1:2379", "etcd-2:2379"}, .prefix = "/app/"});
//
//   $ etcdctl put /app/app_qps 50

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/source.h"        // IWYU pragma: export
#include "knobs/subscription.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

struct EtcdOptions {
  // The client URLs of one cluster; those of two are refused. "host:port" means
  // https if a TLS file is given, and http if not.
  std::vector<std::string> endpoints{};

  // The key `prefix + name` holds an option's text. It must not be empty.
  std::string prefix{};

  Rank rank = Rank::kLive;
  bool ignore_unknown = true;  // Skips keys that name no option.

  // Is called with the first values before WatchEtcd returns. Then, on a thread
  // of the watch's own, it is called for each transaction, and when etcd is
  // lost or found. What was missed meanwhile comes as one update if it is all
  // valid. Without this function, errors and needed restarts are warnings.
  std::function<void(const absl::StatusOr<Outcome>&)> on_update{};

  // How long WatchEtcd keeps trying, and the limit for each later request. A
  // watch that has been silent for twice as long is checked.
  absl::Duration timeout = absl::Seconds(5);

  // PEM files, which are read for each connection. The server is always
  // verified, against `ca_file` or else the system's authorities. The other two
  // are a client certificate and its key.
  std::string ca_file{};
  std::string cert_file{};
  std::string key_file{};

  std::string user{};
  std::string password{};

  // If false, WatchEtcd succeeds even if etcd has a bad value, or is not read
  // within `timeout`. The error goes to `on_update` and Config::Sources, the
  // valid transactions apply, and the watch keeps trying.
  bool required = true;

  // If this is given, the process keeps a leased key under it, with the
  // revision that it has applied or its error, for `knobsctl status` and
  // `--wait`. For the prefix "/app/", knobsctl expects "/app-status/".
  std::string status_prefix{};
};

// Returns once the first values are in force, or else with an error. Each etcd
// transaction is then one commit, as the provider "etcd PREFIX", and one that
// is refused does not hold up the next. The last values stay while etcd is
// away, and after the subscription ends. A forked child follows nothing until
// it calls this itself.
absl::StatusOr<Subscription> WatchEtcd(EtcdOptions options);

KNOBS_INTERNAL_END_PUBLIC

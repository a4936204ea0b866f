// Which etcd cluster WatchEtcd follows, and how.

// IWYU pragma: private, include "knobs/etcd.h"

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/outcome.h"
#include "knobs/provided.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

struct EtcdOptions {
  // The client URLs of one cluster. "host:port" means https if a TLS file is
  // given, and http if not.
  std::vector<std::string> endpoints{};

  // The key `prefix + name` holds an option's text. It must not be empty.
  std::string prefix{};

  Rank rank = Rank::kLive;
  bool ignore_unknown = true;  // Skips keys that name no option.

  // Hears of the first values before WatchEtcd returns. Then, on a thread of
  // the watch's own, it hears of each transaction, and of losing and finding
  // etcd. Without this function, errors and needed restarts are printed as
  // warnings.
  std::function<void(const absl::StatusOr<Outcome>&)> on_update{};

  // The limit for the first connection, and for each later request. A watch
  // that has been silent for twice as long is checked.
  absl::Duration timeout = absl::Seconds(5);

  // PEM files. The server is always verified, against `ca_file` or else the
  // system's authorities. The other two are a client certificate and its key.
  std::string ca_file{};
  std::string cert_file{};
  std::string key_file{};

  std::string user{};
  std::string password{};
};

KNOBS_INTERNAL_END_PUBLIC

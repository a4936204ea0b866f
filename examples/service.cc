// A service that follows its config while it runs, and reloads on SIGHUP.
//
//   export SVC_TOKEN_FILE=/run/secrets/token
//   service --knobs_file=service.yaml --knobs_file=/etc/service.d

#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "absl/strings/str_format.h"
#include "knobs/knobs.h"

KNOBS_OPTION(int, svc_port, 8080, "The port to listen on.",
             .mutability = knobs::Mutability::kStartup);
KNOBS_OPTION(int, svc_limits_qps, 100, "Requests in a second.", .min = 1);
KNOBS_OPTION(std::string, svc_log_level, "info", "What to log.",
             .choices = {"debug", "info", "error"});
KNOBS_OPTION(std::string, svc_token, "", "The key for the database.",
             .secret = true);
KNOBS_OPTION(absl::Duration, svc_watch_period, absl::Milliseconds(250),
             "The time between two looks at the files.",
             .mutability = knobs::Mutability::kStartup);

namespace {

void Log(const absl::StatusOr<knobs::Outcome>& outcome) {
  if (!outcome.ok()) {
    absl::FPrintF(stderr, "kept the old config: %s\n",
                  outcome.status().message());
    return;
  }
  for (const knobs::Change& change : outcome->changed) {
    absl::FPrintF(stderr, "%s changed from %s to %s (%s)\n", change.name,
                  change.before, change.after, change.origin);
  }
  for (const std::string& name : outcome->needs_restart) {
    absl::FPrintF(stderr, "%s needs a restart\n", name);
  }
}

}  // namespace

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);

  // A signal handler may not reload. So this blocks the signals before any
  // thread starts, and waits for them below.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const knobs::Subscription connection =
      svc_token.OnChange([](const std::string& token) {
        absl::FPrintF(stderr, "connecting with a token of %d characters\n",
                      token.size());
      });
  const knobs::Subscription watch =
      knobs::WatchFiles({svc_watch_period.Get(), &Log});
  absl::FPrintF(stderr, "serving on port %d at %d qps, logging %s\n",
                svc_port.Get(), svc_limits_qps.Get(), svc_log_level.Get());

  for (int received = 0;
       sigwait(&signals, &received) == 0 && received == SIGHUP;) {
    Log(knobs::ReloadFiles());
  }
}

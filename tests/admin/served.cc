// Serves the admin, and follows etcd if asked, until its input ends. It prints
// "ready" or "failed ...", and answers each line of input with "done ...".

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "knobs/admin.h"
#include "knobs/knobs.h"
#if KNOBS_WITH_ETCD
#include "knobs/etcd.h"
#endif

KNOBS_OPTION(int, app_qps, 100, "Requests in a second.", .min = 1,
             .group = "Serving");
KNOBS_OPTION(int, app_burst, 1000, "At least app_qps.", .group = "Serving");
KNOBS_OPTION(std::string, app_greeting, "Hello", "What to answer.");
KNOBS_OPTION(std::vector<std::string>, app_hosts, {}, "Where to forward.");
KNOBS_OPTION(int, app_port, 80, "Where to listen.",
             .mutability = knobs::Mutability::kStartup);
KNOBS_OPTION(std::string, app_token, "", "The password.", .secret = true);

KNOBS_OPTION(std::string, test_socket, "", "");
KNOBS_OPTION(std::string, test_state, "", "");
KNOBS_OPTION(std::vector<std::string>, test_etcd, {}, "");
KNOBS_OPTION(knobs::Map<std::string>, test_login, {}, "For etcd.",
             .secret = true);
KNOBS_OPTION(absl::Duration, test_timeout, absl::Seconds(5), "For etcd.");
KNOBS_OPTION(int, test_extra, 0, "Defines this many more options.");

namespace {

void Say(const std::string& line) {
  std::puts(absl::StrReplaceAll(line, {{"\n", " | "}}).c_str());
  std::fflush(stdout);
}

absl::StatusOr<knobs::Subscription> Follow() {
#if KNOBS_WITH_ETCD
  knobs::EtcdOptions options = {test_etcd.Get(), "/app/"};
  options.status_prefix = "/app-status/";
  options.timeout = test_timeout.Get();
  options.user = test_login.Get()["user"];
  options.password = test_login.Get()["password"];
  if (!options.endpoints.empty()) return knobs::WatchEtcd(options);
#endif
  return knobs::Subscription();
}

absl::StatusOr<knobs::Subscription> Serve() {
  return knobs::ServeAdmin({test_socket.Get(), test_state.Get()});
}

std::string Obey(const std::string& command,
                 absl::StatusOr<knobs::Subscription>& admin) {
  if (command == "stop") admin = knobs::Subscription();
  if (command == "serve") return (admin = Serve()).status().ToString();
  if (command == "write") return app_burst.Set(app_burst.Get() + 1).ToString();
  if (command == "sigpipe") {
    struct sigaction action = {};
    sigaction(SIGPIPE, nullptr, &action);
    return action.sa_handler == SIG_DFL ? "default" : "changed";
  }
  if (command == "open many files") {
    rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int last = 0;
    while (last >= 0 && last < 1100) last = dup(STDIN_FILENO);
    return absl::StrCat(last);
  }
  if (command == "fork and stay") {
    const pid_t child = fork();
    if (child != 0) return absl::StrCat(child);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    sleep(100);
    _exit(0);
  }
  if (command == "fork and exit") {
    const pid_t child = fork();
    if (child == 0) {
      const bool works =
          app_burst.Set(5000).ok() &&
          knobs::HandleAdmin({"GET", "/status"})
                  .body.find("no longer expire") != std::string::npos;
      admin = knobs::Subscription();
      _exit(works ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return absl::StrCat(status);
  }
  return absl::StrCat(app_qps.Get());
}

}  // namespace

int main(int argc, char** argv) {
  knobs::Config& config = knobs::Config::Global();
  const auto rule = config.AddRule("burst", [](const knobs::Values& values) {
    return values.Get(app_qps) <= values.Get(app_burst)
               ? absl::OkStatus()
               : absl::OutOfRangeError("app_qps is above app_burst");
  });
  knobs::ParseCommandLine(argc, argv);
  for (int i = 0; i < test_extra.Get(); ++i)
    config.Define<int>(absl::StrCat("extra_option_", i), i, "One of many.")
        .value();
  const int port = app_port.Get();
  const knobs::Subscription echo =
      app_qps.OnChange([](int qps) { Say(absl::StrCat("qps ", qps, " .")); });

  const absl::StatusOr<knobs::Subscription> fleet = Follow();
  absl::StatusOr<knobs::Subscription> admin =
      fleet.ok() ? Serve() : fleet.status();
  Say(admin.ok() ? absl::StrCat("ready on port ", port)
                 : "failed " + admin.status().ToString());
  for (std::string command; std::getline(std::cin, command);)
    Say("done " + Obey(command, admin));
}

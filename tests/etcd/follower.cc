// Follows etcd until its input ends, and prints a line for all that it hears.
//
//   commit A B        The values of fleet_a and fleet_b after a commit.
//   update ok|...     What on_update heard.
//   ready | failed    WatchEtcd has returned.
//   done ...          The answer to a line of input.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "knobs/etcd.h"
#include "knobs/knobs.h"

KNOBS_OPTION(int, fleet_a, 0, "");
KNOBS_OPTION(int, fleet_b, 0, "");
KNOBS_OPTION(int, fleet_c, 0, "");
KNOBS_OPTION(int, fleet_port, 80, "",
             .mutability = knobs::Mutability::kStartup);
KNOBS_OPTION(int, fleet_pin, 0, "", .secret = true);

KNOBS_OPTION_NAMED(std::vector<std::string>, kEndpoints, "endpoints", {}, "",
                   .env = "");
KNOBS_OPTION_NAMED(std::vector<std::string>, kPrefixes, "prefixes",
                   std::vector<std::string>({"/app/"}), "", .env = "");
KNOBS_OPTION_NAMED(absl::Duration, kTimeout, "timeout", absl::Seconds(5), "",
                   .env = "");
KNOBS_OPTION_NAMED(knobs::Map<std::string>, kAccess, "access", {},
                   "Any of ca, cert, key, user and password.", .env = "");
KNOBS_OPTION_NAMED(bool, kStrict, "strict", false, "Refuse unknown keys.",
                   .env = "");
KNOBS_OPTION_NAMED(bool, kRequired, "required", true, "", .env = "");

namespace {

void Say(const std::string& line) {
  std::puts(absl::StrReplaceAll(line, {{"\n", " | "}}).c_str());
  std::fflush(stdout);
}

void SayUpdate(const absl::StatusOr<knobs::Outcome>& outcome) {
  if (!outcome.ok()) return Say("update " + outcome.status().ToString());
  std::string line = absl::StrCat("update ok changed=", outcome->changed.size(),
                                  " ignored=", outcome->ignored.size());
  for (const std::string& name : outcome->needs_restart)
    line += " restart=" + name;
  Say(line);
}

knobs::EtcdOptions OptionsFor(const std::string& prefix) {
  knobs::Map<std::string> access = kAccess.Get();
  return {
      kEndpoints.Get(), prefix,         knobs::Rank::kLive, !kStrict.Get(),
      &SayUpdate,       kTimeout.Get(), access["ca"],       access["cert"],
      access["key"],    access["user"], access["password"], kRequired.Get()};
}

// Returns the values, and then the errors of the sources.
std::string State() {
  std::string line =
      absl::StrCat(fleet_a.Get(), " ", fleet_b.Get(), " ", fleet_c.Get());
  for (const knobs::SourceInfo& source : knobs::Config::Global().Sources()) {
    if (!source.error.ok()) line += " " + source.error.ToString();
    for (const std::string& key : source.ignored) line += " ignored=" + key;
  }
  return line;
}

}  // namespace

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  const knobs::Subscription listener = knobs::Config::Global().OnCommit(
      [](const std::vector<knobs::Change>& /*changes*/) {
        Say(absl::StrCat("commit ", fleet_a.Get(), " ", fleet_b.Get()));
#ifdef __cpp_exceptions
        if (fleet_c.Get() == -1) throw std::runtime_error("unlucky");
#endif
      });
  const auto rule =
      knobs::Config::Global().AddRule("near", [](const knobs::Values& values) {
        return values.Get(fleet_a) <= values.Get(fleet_b) + 1000
                   ? absl::OkStatus()
                   : absl::OutOfRangeError("apart");
      });
  std::vector<knobs::Subscription> watches;
  for (const std::string& prefix : kPrefixes.Get()) {
    absl::StatusOr<knobs::Subscription> watch =
        knobs::WatchEtcd(OptionsFor(prefix));
    if (!watch.ok()) {
      Say("failed " + watch.status().ToString());
      return 0;
    }
    watches.push_back(*std::move(watch));
  }
  Say(absl::StrCat("ready on port ", fleet_port.Get()));

  for (std::string command; std::getline(std::cin, command);) {
    if (command == "state") {
      Say("done " + State());
      continue;
    }
    if (command == "define") {
      const auto late =
          knobs::Config::Global().Define<int>("fleet_late", 0, "");
      Say(absl::StrCat("done ", late.value()->Get()));
      continue;
    }
    if (command == "stop") watches.clear();
    if (command == "watch")
      watches.push_back(knobs::WatchEtcd(OptionsFor("/app/")).value());
    if (command == "restart while cancelled") {
      std::thread([&] {
        pthread_cancel(pthread_self());
        watches.clear();
        watches.push_back(knobs::WatchEtcd(OptionsFor("/next/")).value());
        int old_state = 0;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old_state);
      }).join();
    }
    if (command == "fork") {
      const pid_t child = fork();
      if (child == 0) {
        watches.clear();
        _exit(0);
      }
      int status = -1;
      waitpid(child, &status, 0);
      if (status != 0) return 1;
    }
    Say("done " + knobs::Config::Global().Explain("fleet_a")->ToString());
  }
}

// A server that shows its options, follows etcd, writes an audit log, and lets
// an operator change a few options on this one process.
//
//   SRV_ADMIN_TOKEN=... fleet_server --srv_etcd=127.0.0.1:2379
//   etcdctl put /srv/srv_qps 60
//   form='actor=me&name=srv_qps&value=999'
//   curl -H "Authorization: Bearer ..." -d "$form" 127.0.0.1:8080/options
//
// A POST with no value withdraws the value that an earlier POST gave.

#include <httplib.h>
#include <openssl/crypto.h>
#include <pthread.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "knobs/etcd.h"
#include "knobs/knobs.h"
#include "nlohmann/json.hpp"

using knobs::Mutability;

KNOBS_OPTION(int, srv_qps, 100, "Requests in a second.", .min = 1,
             .group = "Serving");
KNOBS_OPTION(std::string, srv_log_level, "info", "What to log.",
             .choices = {"debug", "info", "error"}, .group = "Serving");
KNOBS_OPTION(std::string, srv_greeting, "Hello", "What to answer.",
             .group = "Serving");
KNOBS_OPTION(uint16_t, srv_port, 8080, "The port on loopback, or 0 for any.",
             .mutability = Mutability::kStartup, .group = "Start-up");
KNOBS_OPTION(std::vector<std::string>, srv_etcd, {}, "The members of etcd.",
             .mutability = Mutability::kStartup, .group = "Start-up");
KNOBS_OPTION(std::string, srv_audit_log, "audit.jsonl",
             "Gets a line for each change.", .mutability = Mutability::kStartup,
             .group = "Start-up");
KNOBS_OPTION(std::string, srv_admin_token, "",
             "Allows a POST. With none, all are refused.",
             .mutability = Mutability::kStartup, .secret = true,
             .group = "Start-up");

namespace {

void Reply(httplib::Response& response, int status, const std::string& text) {
  response.status = status;
  response.set_content(text + "\n", "text/plain; charset=utf-8");
}

// JSON keeps a newline in a value or an actor from forging a record.
void Audit(const std::vector<knobs::Change>& changes, std::ostream& log) {
  for (const knobs::Change& change : changes) {
    const nlohmann::json record = {
        {"time", absl::FormatTime(absl::Now(), absl::UTCTimeZone())},
        {"name", change.name},
        {"before", change.before},
        {"after", change.after},
        {"origin", change.origin},
        {"actor", change.actor}};
    log << record.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)
        << "\n";
  }
  if (!log.flush()) std::cerr << "cannot write the audit log\n";
}

// Each option is a provider of its own, so that it keeps its own actor.
void Post(const httplib::Request& request, httplib::Response& response,
          const std::string& token) {
  const std::string expected = "Bearer " + token;
  const std::string given = request.get_header_value("Authorization");
  if (token.empty() || given.size() != expected.size() ||
      CRYPTO_memcmp(given.data(), expected.data(), given.size()) != 0) {
    return Reply(response, 401, "the token is wrong");
  }
  const std::string name = request.get_param_value("name");
  if (name != srv_qps.name() && name != srv_log_level.name()) {
    return Reply(response, 403,
                 "only srv_qps and srv_log_level may be changed");
  }
  knobs::Provided provided = {"admin/" + name,
                              knobs::Rank::kLive,
                              {},
                              request.get_param_value("actor")};
  if (provided.actor.empty()) return Reply(response, 400, "give an actor");
  if (request.has_param("value"))
    provided.values = {{name, request.get_param_value("value")}};
  const absl::Status status =
      knobs::Config::Global().Provide(provided).status();
  Reply(response, status.ok() ? 200 : 400, status.ToString());
}

// Another site could point a name of its own at loopback, and read the page.
void Page(const httplib::Request& request, httplib::Response& response) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  if (name != "127.0.0.1" && name != "localhost")
    return Reply(response, 421, "use 127.0.0.1 or localhost");
  response.set_content(knobs::DumpHtml(), "text/html; charset=utf-8");
}

int Fail(const std::string& why) {
  std::cerr << why << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  // These are read first, which fixes them. So etcd cannot replace the token.
  const std::string token = srv_admin_token.Get();
  const int wanted_port = srv_port.Get();
  std::ofstream log(srv_audit_log.Get(), std::ios::app);
  if (!log) return Fail("cannot open " + srv_audit_log.Get());
  const knobs::Subscription audit = knobs::Config::Global().OnCommit(
      [&log](const std::vector<knobs::Change>& changes) {
        Audit(changes, log);
      });

  absl::StatusOr<knobs::Subscription> fleet = knobs::Subscription();
  if (!srv_etcd.Get().empty())
    fleet = knobs::WatchEtcd({srv_etcd.Get(), "/srv/"});
  if (!fleet.ok()) return Fail(fleet.status().ToString());
  const knobs::Subscription limiter = srv_qps.OnChange([](int qps) {
    std::cerr << "the limit is " + std::to_string(qps) +
                     " requests in a second\n";
  });

  httplib::Server server;
  server.set_payload_max_length(4096);
  server.Get("/", &Page);
  server.Get("/hello", [](const httplib::Request& /*request*/,
                          httplib::Response& response) {
    Reply(response, 200, srv_greeting.Get());
  });
  server.Post("/options", [&token](const httplib::Request& request,
                                   httplib::Response& response) {
    Post(request, response, token);
  });
  int port = wanted_port;
  if (port == 0) {
    port = server.bind_to_any_port("127.0.0.1");
  } else if (!server.bind_to_port("127.0.0.1", port)) {
    port = -1;
  }
  if (port < 0) return Fail("cannot listen on the port");

  std::thread serving([&server] { server.listen_after_bind(); });
  // Until the server runs, it would miss a call of stop.
  while (!server.is_running()) std::this_thread::yield();
  std::cerr << "serving on http://127.0.0.1:" + std::to_string(port) + "\n";
  int received = 0;
  sigwait(&signals, &received);
  server.stop();
  serving.join();
}

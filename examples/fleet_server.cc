// A server that follows etcd, and whose options operators can see and change.
//
//   fleet_server --srv_socket=/tmp/srv.sock --srv_etcd=127.0.0.1:2379
//   export KNOBSCTL_SOCKET=/tmp/srv.sock
//   knobsctl --etcd 127.0.0.1:2379 --prefix /srv/ set srv_qps=60 --wait
//   knobsctl set srv_qps=999 --for 10m    # On this process alone.
//   curl 127.0.0.1:8080/knobs/metrics

#include <httplib.h>

#include <iostream>
#include <string>
#include <vector>

#include "knobs/admin.h"
#include "knobs/etcd.h"
#include "knobs/knobs.h"

constexpr auto kStartup = knobs::Mutability::kStartup;

KNOBS_OPTION(int, srv_qps, 100, "Requests in a second.", .min = 1,
             .group = "Serving");
KNOBS_OPTION(std::string, srv_log_level, "info", "What to log.",
             .choices = {"debug", "info", "error"}, .group = "Serving");
KNOBS_OPTION(std::string, srv_greeting, "Hello", "What to answer.",
             .group = "Serving");
KNOBS_OPTION(uint16_t, srv_port, 8080, "The port on loopback.",
             .mutability = kStartup, .group = "Start-up");
KNOBS_OPTION(std::vector<std::string>, srv_etcd, {}, "The members of etcd.",
             .mutability = kStartup, .group = "Start-up");
KNOBS_OPTION(std::string, srv_socket, "", "The socket for knobsctl.",
             .mutability = kStartup, .group = "Start-up");
KNOBS_OPTION(std::string, srv_state_file, "",
             "Keeps live values across restarts.", .mutability = kStartup,
             .group = "Start-up");

// The status page and the metrics. With no `.authorize`, they are read-only.
static void Knobs(const httplib::Request& request,
                  httplib::Response& response) {
  // Another site could point a name of its own at loopback, and read the page.
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  response.status = 421;
  if (name != "127.0.0.1" && name != "localhost") return;
  const knobs::AdminReply reply =
      knobs::HandleAdmin({request.method, request.matches[1]});
  response.status = reply.status;
  response.set_content(reply.body, reply.content_type);
}

static int Fail(const absl::Status& why) {
  std::cerr << why.message() << "\n";
  return 1;
}

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  const int port = srv_port.Get();

  knobs::EtcdOptions etcd = {srv_etcd.Get(), "/srv/"};
  etcd.status_prefix = "/srv-status/";
  const auto fleet =
      etcd.endpoints.empty() ? knobs::Subscription() : knobs::WatchEtcd(etcd);
  if (!fleet.ok()) return Fail(fleet.status());
  const auto admin =
      knobs::ServeAdmin({srv_socket.Get(), srv_state_file.Get()});
  if (!admin.ok()) return Fail(admin.status());
  const knobs::Subscription limiter = srv_qps.OnChange([](int qps) {
    std::cerr << "the limit is " + std::to_string(qps) +
                     " requests in a second\n";
  });

  httplib::Server server;
  server.Get("/knobs(/.*)", &Knobs);
  server.Get("/", [](const httplib::Request& /*request*/,
                     httplib::Response& response) {
    response.set_content(srv_greeting.Get() + "\n",
                         "text/plain; charset=utf-8");
  });
  if (!server.bind_to_port("127.0.0.1", port))
    return Fail(absl::UnavailableError("cannot listen on the port"));
  std::cerr << "serving on http://127.0.0.1:" + std::to_string(port) + "\n";
  return server.listen_after_bind() ? 0 : 1;
}

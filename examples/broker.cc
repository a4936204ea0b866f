// A message broker's start-up, whose config has lists of records.
//
//   ADMIN_PASSWORD=secret broker --knobs_file=broker.yaml

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "knobs/knobs.h"

namespace broker {

absl::Status NotEmpty(const std::string& text) {
  return text.empty() ? absl::InvalidArgumentError("it is empty")
                      : absl::OkStatus();
}

struct Tls {
  std::string cert_file;
  std::string key_file;
  bool require_client_auth = false;
};

// A field whose default breaks its spec is required.
knobs::Schema<Tls> KnobsSchema(const Tls* /*type*/) {
  return knobs::Schema<Tls>()
      .Field("cert_file", &Tls::cert_file, "The certificate.",
             {.check = NotEmpty})
      .Field("key_file", &Tls::key_file, "Its private key.",
             {.check = NotEmpty})
      .Field("require_client_auth", &Tls::require_client_auth,
             "Asks clients for a certificate.");
}

struct Listener {
  std::string name;
  std::string address = "0.0.0.0";
  uint16_t port = 0;
  std::optional<Tls> tls;
};

knobs::Schema<Listener> KnobsSchema(const Listener* /*type*/) {
  return knobs::Schema<Listener>()
      .Field("name", &Listener::name, "What logs call it.", {.check = NotEmpty})
      .Field("address", &Listener::address, "Where to listen.")
      .Field("port", &Listener::port, "The port.", {.min = 1})
      .Field("tls", &Listener::tls, "Turns TLS on.");
}

struct Seed {
  std::string address;
  uint16_t port = 33145;
};

knobs::Schema<Seed> KnobsSchema(const Seed* /*type*/) {
  return knobs::Schema<Seed>()
      .Field("address", &Seed::address, "The host.", {.check = NotEmpty})
      .Field("port", &Seed::port, "Its port for peers.");
}

struct User {
  std::string name;
  std::string password;
};

knobs::Schema<User> KnobsSchema(const User* /*type*/) {
  return knobs::Schema<User>()
      .Field("name", &User::name, "Who logs in.")
      .Field("password", &User::password, "Their password.", {.secret = true});
}

absl::Status PortsDiffer(const std::vector<Listener>& listeners) {
  std::set<uint16_t> ports;
  for (const Listener& listener : listeners) {
    if (!ports.insert(listener.port).second)
      return absl::InvalidArgumentError("two listeners share a port");
  }
  return absl::OkStatus();
}

// --version is Abseil's, so this option has no flag.
KNOBS_OPTION(int, version, 2, "The layout of the config file.", .min = 2,
             .max = 2, .env = "");
KNOBS_OPTION(int, broker_node_id, 0, "This node's number.", .min = 0);
KNOBS_OPTION(std::string, broker_data_directory, "data", "Where topics live.");
KNOBS_OPTION(std::vector<Listener>, broker_listeners, {}, "Where to serve.",
             .check = PortsDiffer, .mutability = knobs::Mutability::kStartup,
             .required = true);
KNOBS_OPTION(std::vector<Seed>, broker_seeds, {}, "The peers to join first.");
KNOBS_OPTION(std::optional<User>, broker_superuser, {}, "The first account.");
KNOBS_OPTION(std::vector<std::string>, broker_features,
             std::vector<std::string>({"quotas", "transactions"}),
             "What is turned on.",
             .choices = {"quotas", "tiered_storage", "transactions"},
             .merge = true);
KNOBS_OPTION(knobs::Map<knobs::Dynamic>, broker_plugins, {},
             "Each plugin's own config, passed on as it is.");

void Start() {
  absl::PrintF("node %d keeps its data in %s\n", broker_node_id.Get(),
               broker_data_directory.Get());
  const auto listeners = broker_listeners.View();
  for (const Listener& listener : *listeners) {
    absl::PrintF("%s listens on %s:%d%s\n", listener.name, listener.address,
                 listener.port,
                 listener.tls ? " with " + listener.tls->cert_file : "");
  }
  for (const Seed& seed : broker_seeds.Get())
    absl::PrintF("joining %s:%d\n", seed.address, seed.port);
  if (const std::optional<User> user = broker_superuser.Get())
    absl::PrintF("%s is the superuser\n", user->name);
  absl::PrintF("features: %s\n", absl::StrJoin(broker_features.Get(), ", "));
  for (const auto& [name, config] : broker_plugins.Get())
    absl::PrintF("plugin %s gets %s\n", name, config.ToJson());
}

}  // namespace broker

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  broker::Start();
}

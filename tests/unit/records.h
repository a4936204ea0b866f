// The records that the tests use.

#pragma once

#include "support.h"

namespace test {

struct Tls {
  std::string cert_file;
  bool require_client_auth = false;
};

inline knobs::Schema<Tls> KnobsSchema(const Tls* /*type*/) {
  return knobs::Schema<Tls>()
      .Field("cert_file", &Tls::cert_file, "The certificate.",
             {.check =
                  [](const std::string& path) {
                    return path.empty() ? absl::InvalidArgumentError("no path")
                                        : absl::OkStatus();
                  }})
      .Field("require_client_auth", &Tls::require_client_auth, "For mTLS.");
}

struct Listener {
  std::string address = "0.0.0.0";
  uint16_t port = 0;
  Color color = Color::kRed;
  std::optional<Tls> tls{};
  double weight = 1;
};

inline knobs::Schema<Listener> KnobsSchema(const Listener* /*type*/) {
  return knobs::Schema<Listener>()
      .Field("address", &Listener::address, "Where to listen.")
      .Field("port", &Listener::port, "The port.", {.min = 1})
      .Field("color", &Listener::color, "Its team.",
             {.choices = {{"red", Color::kRed}, {"blue", Color::kBlue}}})
      .Field("tls", &Listener::tls, "Turns TLS on.")
      .Field("weight", &Listener::weight, "Its share.");
}

using Listeners = std::vector<Listener>;

struct Login {
  std::string user = "root";
  std::string password{};
};

inline knobs::Schema<Login> KnobsSchema(const Login* /*type*/) {
  return knobs::Schema<Login>()
      .Field("user", &Login::user, "Who.")
      .Field("password", &Login::password, "Theirs.", {.secret = true});
}

// Returns text such as "a:1 b:2".
inline std::string Addresses(const Listeners& listeners) {
  std::string text;
  for (const Listener& one : listeners)
    text += (text.empty() ? "" : " ") + one.address + ":" +
            std::to_string(one.port);
  return text;
}

}  // namespace test

#include "knobsctl/admin_client.h"

#include <httplib.h>
#include <unistd.h>

#include <cerrno>

#include "absl/algorithm/container.h"
#include "admin/protocol.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "knobsctl/call.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns why a connection failed, which cpp-httplib does not tell.
std::string WhyNoConnection(const std::string& socket) {
  if (access(socket.c_str(), W_OK) != 0)
    return std::string(ErrnoStatus().message());
  return "no process is listening there";
}

// A request with a body is a POST.
std::string Exchange(const AdminClient& admin, const std::string& path,
                     const std::string& body) {
  httplib::Client client(admin.socket, 80);
  client.set_address_family(AF_UNIX);
  const auto timeout = absl::ToChronoMilliseconds(admin.timeout);
  client.set_connection_timeout(timeout);
  client.set_read_timeout(timeout);
  client.set_write_timeout(timeout);
  client.set_default_headers({{"Host", "localhost"}});
  const httplib::Result reply =
      body.empty() ? client.Get(path)
                   : client.Post(path, body, "application/json");
  if (reply.error() == httplib::Error::Connection)
    throw Refused(Cat("cannot connect to ", admin.socket, ": ",
                      WhyNoConnection(admin.socket)));
  if (!reply) {
    throw Refused(Cat(
        "no answer from ", admin.socket,
        body.empty() ? "" : "; see `history` for whether the change was made"));
  }
  if (reply->status == 200) return reply->body;
  const auto json =
      nlohmann::json::parse(reply->body, nullptr, /*allow_exceptions=*/false);
  throw Refused(
      json.contains("error")
          ? json["error"].get<std::string>()
          : Cat(admin.socket, " answered with HTTP status ", reply->status));
}

}  // namespace

std::string AdminClient::GetText(const std::string& path) const {
  return Exchange(*this, path, "");
}

nlohmann::json AdminClient::Get(const std::string& path) const {
  return nlohmann::json::parse(GetText(path));
}

nlohmann::json AdminClient::GetOption(const std::string& name) const {
  // What follows the name may be a secret, so the error quotes none of it.
  if (name.empty() || !absl::c_all_of(name, IsInKey))
    throw Refused("the name of an option has only letters, digits and _");
  return Get("/options/" + name);
}

nlohmann::json AdminClient::Post(const std::string& path,
                                 const nlohmann::json& body) const {
  const std::string text =
      body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (text.size() > kMaxAdminBodyBytes)
    throw Refused(Cat("the request: ", TooLarge(kMaxAdminBodyBytes).message()));
  return nlohmann::json::parse(Exchange(*this, path, text));
}

KNOBS_INTERNAL_END

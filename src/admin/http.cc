// cpp-httplib parses and writes HTTP here, but does not run the connection. Its
// own loop has no limit on a request's time or headers, lets a few slow clients
// hold up the rest, and in some builds fails in a process with 1,024 open
// files.

#include "admin/http.h"

#include <httplib.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "admin/protocol.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The time for a client to send its request, and again to read the reply.
constexpr auto kClientTime = std::chrono::seconds(5);
constexpr size_t kMaxRequestBytes = kMaxAdminBodyBytes + (size_t{64} << 10U);

// The library matches a path and a Range header with std::regex, which recurses
// on each byte. So the end of a longer line is left out.
constexpr size_t kLongestLine = 1024;

thread_local const HttpResponder::Handler* handler_of_thread = nullptr;

// Releases of cpp-httplib differ in which of these members are virtual.
// NOLINTBEGIN(modernize-use-override)
class LimitedStream final : public httplib::Stream {
 public:
  LimitedStream(const Descriptor& socket, const Descriptor& stop)
      : socket_(socket), stop_(stop) {}

  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  socket_t socket() const { return -1; }  // The library must not use it.

  ssize_t read(char* out, size_t size) {
    while (is_in_head_) {
      const ssize_t count = ReadBuffered(out, 1);
      if (count <= 0) return count;
      if (*out == '\n') is_in_head_ = std::exchange(line_bytes_, 0) != 0;
      if (*out == '\n' || *out == '\r' || ++line_bytes_ <= kLongestLine)
        return count;
    }
    return ReadBuffered(out, size);
  }

  ssize_t ReadBuffered(char* out, size_t size) {
    if (unread_.empty()) {
      if (received_ > kMaxRequestBytes) return -1;
      const ssize_t count = Retry(POLLIN, [&] {
        return recv(socket_.get(), buffer_.data(), buffer_.size(), 0);
      });
      if (count <= 0) return count;
      unread_ = {buffer_.data(), static_cast<size_t>(count)};
      received_ += unread_.size();
    }
    const size_t count = unread_.copy(out, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
      const ssize_t count = Retry(POLLOUT, [&] {
        return send(socket_.get(), bytes + sent, size - sent, MSG_NOSIGNAL);
      });
      if (count < 0) return count;
      sent += static_cast<size_t>(count);
    }
    return static_cast<ssize_t>(size);
  }

  void RestartClock() { deadline_ = Clock::now() + kClientTime; }

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Transfer>
  ssize_t Retry(short event, Transfer transfer) {
    while (true) {
      const ssize_t count = transfer();
      if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return count;
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(
          deadline_ - Clock::now());
      if (left.count() <= 0) return -1;
      std::array<pollfd, 2> waits = {
          {{socket_.get(), event, 0}, {stop_.get(), POLLIN, 0}}};
      poll(waits.data(), waits.size(), static_cast<int>(left.count()));
      if (waits[1].revents != 0) return -1;
    }
  }

  const Descriptor& socket_;
  const Descriptor& stop_;
  Clock::time_point deadline_ = Clock::now() + kClientTime;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
  size_t received_ = 0;
  bool is_in_head_ = true;
  size_t line_bytes_ = 0;
};
// NOLINTEND(modernize-use-override)

void Respond(const httplib::Request& request, std::string body,
             httplib::Response& response) {
  const AdminReply reply =
      (*handler_of_thread)({request.method, request.path, std::move(body)});
  response.status = reply.status;
  response.set_content(reply.body, reply.content_type);
}

// A body that is too large is read only far enough to be refused.
void RespondToPost(const httplib::Request& request, httplib::Response& response,
                   const httplib::ContentReader& read) {
  std::string body;
  const bool is_whole = read([&](const char* bytes, size_t size) {
    return body.append(bytes, size).size() <= kMaxAdminBodyBytes;
  });
  response.status = 400;
  if (is_whole || body.size() > kMaxAdminBodyBytes)
    Respond(request, std::move(body), response);
}

// Leaves out of a request what the library would act on by itself.
void Simplify(httplib::Request& request) {
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  request.headers.erase("Content-Type");
}

}  // namespace

class HttpResponder::Server final : public httplib::Server {
 public:
  Server() {
    set_pre_routing_handler([](const auto& request, auto& response) {
      if (request.method == "POST" && (request.has_header("Content-Length") ||
                                       request.has_header("Transfer-Encoding")))
        return HandlerResponse::Unhandled;
      Respond(request, "", response);
      return HandlerResponse::Handled;
    });
    Post(".*", HandlerWithContentReader(&RespondToPost));
  }

  template <typename Self = Server>
  void Process(httplib::Stream& stream) {
    Self& self = *this;
    bool is_closed = false;
    // Later releases also take the two addresses.
    if constexpr (std::is_invocable_v<decltype(&Self::process_request), Self&,
                                      httplib::Stream&, bool, bool&,
                                      std::nullptr_t>) {
      self.process_request(stream, true, is_closed, &Simplify);
    } else {
      self.process_request(stream, "", 0, "", 0, true, is_closed, &Simplify);
    }
  }
};

// The library's constructor makes the whole process ignore SIGPIPE.
HttpResponder::HttpResponder() {
  struct sigaction before = {};
  sigaction(SIGPIPE, nullptr, &before);
  server_ = std::make_unique<Server>();
  sigaction(SIGPIPE, &before, nullptr);
}

HttpResponder::~HttpResponder() = default;

void HttpResponder::Serve(const Descriptor& socket, const Descriptor& stop,
                          const Handler& handler) const {
  LimitedStream stream(socket, stop);
  const Handler timed = [&](AdminRequest request) {
    AdminReply reply = handler(std::move(request));
    stream.RestartClock();
    return reply;
  };
  handler_of_thread = &timed;
  server_->Process(stream);
  handler_of_thread = nullptr;
}

KNOBS_INTERNAL_END

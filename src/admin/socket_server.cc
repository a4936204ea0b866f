#include "admin/socket_server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/read_file.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kMostClients = 64;
constexpr auto kStalled = std::chrono::milliseconds(500);

int NewUnixSocket() {
  return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

int NewEvent() { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

const sockaddr* AsGeneric(const sockaddr_un& address) {
  return reinterpret_cast<const sockaddr*>(&address);
}

// The lock excludes other servers of knobs. This probe detects any other
// listener.
absl::Status RemoveIfStale(const sockaddr_un& address) {
  struct stat file = {};
  if (lstat(address.sun_path, &file) != 0) return absl::OkStatus();
  if (!S_ISSOCK(file.st_mode))
    return AlreadyExists("it exists, and is no socket");
  const auto probe = Descriptor::Open(&NewUnixSocket);
  if (!probe.ok()) return probe.status();
  if (connect((*probe)->get(), AsGeneric(address), sizeof(address)) == 0 ||
      errno == EAGAIN)
    return AlreadyExists("another process is using it");
  if (errno != ECONNREFUSED || unlink(address.sun_path) != 0)
    return ErrnoStatus();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<SocketServer>> SocketServer::Listen(
    const std::string& path) {
  auto server = std::make_shared<SocketServer>();
  absl::Status status = server->Bind(path);
  if (status.ok()) return server;
  server->Stop();
  return status;
}

absl::Status SocketServer::Bind(const std::string& path) {
  sockaddr_un address = {AF_UNIX, {}};
  if (path.size() >= sizeof(address.sun_path)) {
    return InvalidArgument(Cat("the path is longer than ",
                               sizeof(address.sun_path) - 1, " bytes"));
  }
  if (path.find('\0') != std::string::npos)
    return InvalidArgument("an abstract socket would be open to every user");
  path.copy(address.sun_path, path.size());

  absl::Status status;
  const auto keep = [&](auto opened, std::unique_ptr<Descriptor>& member) {
    status.Update(opened.status());
    if (opened.ok()) member = *std::move(opened);
  };
  keep(LockPath(path), lock_);
  keep(Descriptor::Open(&NewUnixSocket), listener_);
  keep(Descriptor::Open(&NewEvent), stop_);
  keep(Descriptor::Open(&NewEvent), finished_);
  if (status.ok()) status = RemoveIfStale(address);
  if (!status.ok()) return status;

  // Linux gives the new file the socket's own mode, so it is never any wider.
  struct stat file = {};
  if (fchmod(listener_->get(), 0600) != 0 ||
      bind(listener_->get(), AsGeneric(address), sizeof(address)) != 0 ||
      lstat(path.c_str(), &file) != 0) {
    return ErrnoStatus();
  }
  path_ = os::AbsolutePath(path);
  inode_ = file.st_ino;
  return listen(listener_->get(), SOMAXCONN) == 0 ? absl::OkStatus()
                                                  : ErrnoStatus();
}

absl::Status SocketServer::Start(HttpResponder::Handler handler) {
  handler_ = std::move(handler);
  auto thread = BackgroundThread::Start(
      [self = shared_from_this()](BackgroundThread& own) {
        self->AcceptClients(own);
      },
      [this] { eventfd_write(stop_->get(), 1); });
  acceptor_ = thread.value_or(nullptr);
  return thread.status();
}

void SocketServer::Stop() {
  acceptor_.reset();
  struct stat file = {};
  if (lstat(path_.c_str(), &file) == 0 && file.st_ino == inode_)
    unlink(path_.c_str());
  listener_.reset();
  lock_.reset();
  clients_.clear();
}

void SocketServer::AcceptClients(BackgroundThread& thread) {
  while (!thread.stopped()) {
    std::array<pollfd, 3> waits = {{{listener_->get(), POLLIN, 0},
                                    {finished_->get(), POLLIN, 0},
                                    {stop_->get(), POLLIN, 0}}};
    poll(waits.data(), waits.size(), -1);
    eventfd_t count = 0;
    eventfd_read(finished_->get(), &count);
    clients_.remove_if(
        [](const ClientThread& one) { return one.client->is_done.load(); });
    if (waits[0].revents == 0) continue;

    absl::StatusOr<std::unique_ptr<Descriptor>> socket =
        absl::UnavailableError("");
    if (MakeRoom()) {
      socket = Descriptor::Open([&] {
        return accept4(listener_->get(), nullptr, nullptr,
                       SOCK_CLOEXEC | SOCK_NONBLOCK);
      });
    }
    // With no room or no descriptors, the client stays queued, so this must not
    // spin.
    if (!socket.ok()) {
      thread.Sleep(std::chrono::milliseconds(10));
      continue;
    }
    const auto client = std::make_shared<Client>();
    client->socket = *std::move(socket);
    auto started = BackgroundThread::Start(
        [self = shared_from_this(), client](BackgroundThread& own) {
          self->Serve(*client, own);
        });
    if (started.ok()) clients_.push_back({client, *std::move(started)});
  }
}

// At the limit, this drops a client that has stalled, or else returns false.
bool SocketServer::MakeRoom() {
  const auto is_kept = [](const ClientThread& one) {
    return !one.client->was_dropped;
  };
  if (static_cast<size_t>(absl::c_count_if(clients_, is_kept)) < kMostClients)
    return true;
  for (const auto& [client, thread] : clients_) {
    if (client->was_dropped ||
        client->waiting_since.load() > Time::clock::now() - kStalled)
      continue;
    client->was_dropped = true;
    shutdown(client->socket->get(), SHUT_RDWR);
    return true;
  }
  return false;
}

void SocketServer::Serve(Client& client, BackgroundThread& thread) const {
  responder_.Serve(*client.socket, *stop_, [&](AdminRequest request) {
    AdminReply reply = {500, "text/plain", ""};
    client.waiting_since = Time::max();
    thread.RunUserCode([&] { reply = handler_(std::move(request)); });
    client.waiting_since = Time::clock::now();
    return reply;
  });
  shutdown(client.socket->get(), SHUT_RDWR);
  client.is_done = true;
  eventfd_write(finished_->get(), 1);
}

KNOBS_INTERNAL_END

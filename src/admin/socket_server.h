// Listens on a Unix socket, and gives each client a thread.

#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <list>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "admin/descriptor.h"
#include "admin/http.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN

class SocketServer : public std::enable_shared_from_this<SocketServer> {
 public:
  // Makes the socket, in place of a stale one. Clients wait until Start.
  static absl::StatusOr<std::shared_ptr<SocketServer>> Listen(
      const std::string& path);

  absl::Status Start(HttpResponder::Handler handler);

  // Ends the threads, and removes the socket. A handler may call this.
  void Stop();

 private:
  using Time = std::chrono::steady_clock::time_point;
  struct Client {
    std::unique_ptr<Descriptor> socket;
    // When the server began to wait for it. This is `max` while it does not.
    std::atomic<Time> waiting_since{Time::clock::now()};
    std::atomic<bool> is_done{false};
    bool was_dropped = false;
  };
  struct ClientThread {
    std::shared_ptr<Client> client;
    std::shared_ptr<void> thread;
  };

  absl::Status Bind(const std::string& path);
  void AcceptClients(BackgroundThread& thread);
  bool MakeRoom();
  void Serve(Client& client, BackgroundThread& thread) const;

  std::unique_ptr<Descriptor> lock_;
  std::unique_ptr<Descriptor> listener_;
  std::unique_ptr<Descriptor> stop_;      // Readable once Stop is called.
  std::unique_ptr<Descriptor> finished_;  // Readable after a client is done.
  std::string path_;                      // Absolute, once the socket is made.
  ino_t inode_ = 0;

  const HttpResponder responder_;
  HttpResponder::Handler handler_;
  std::shared_ptr<void> acceptor_;
  std::list<ClientThread>
      clients_;  // Oldest first. The acceptor's, while it runs.
};

KNOBS_INTERNAL_END

// Serves one HTTP request on a connection, with cpp-httplib.

#pragma once

#include <functional>
#include <memory>

#include "admin/descriptor.h"
#include "knobs/admin.h"

KNOBS_INTERNAL_BEGIN

class HttpResponder {
 public:
  using Handler = std::function<AdminReply(AdminRequest)>;

  HttpResponder();
  ~HttpResponder();

  // Reads a request from `socket`, which must not block, and writes the reply.
  // It gives up on a client that is too slow or sends too much, and waits for
  // none once `stop` is readable. This is thread-safe.
  void Serve(const Descriptor& socket, const Descriptor& stop,
             const Handler& handler) const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

KNOBS_INTERNAL_END

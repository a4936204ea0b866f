// Requests as Boost.Context fibers, which resume on a new thread each time.
// Each keeps its own overrides, because it is resumed in its TaskOverrides.

#include <boost/context/fiber.hpp>
#include <iostream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "knobs/context.h"

KNOBS_OPTION(std::string, app_tenant, "nobody", "Whom the work is for.");

namespace {

using boost::context::fiber;

struct Request {
  void Resume() {
    overrides.Run([this] { body = std::move(body).resume(); });
  }

  knobs::TaskOverrides overrides;
  fiber body;
};

fiber Serve(const std::string& tenant) {
  return {[tenant](fiber&& scheduler) -> fiber {
    const knobs::Override guard(app_tenant, tenant);
    while (true) {
      scheduler = std::move(scheduler).resume();
      std::cout << "request " << tenant << " works for " << app_tenant.Get()
                << "\n";
    }
  }};
}

}  // namespace

int main() {
  std::vector<Request> requests;
  for (const char* tenant : {"a", "b", "c"})
    requests.push_back({{}, Serve(tenant)});
  for (int step = 0; step < 4; ++step) {
    std::thread([&] {
      for (Request& request : requests) {
        request.Resume();
        std::cout << "the loop works for " << app_tenant.Get() << "\n";
      }
    }).join();
  }
  // The requests are destroyed here, while suspended. That ends their guards.
}

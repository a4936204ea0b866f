// A plugin that defines no option. Its constructor waits for a thread that uses
// knobs, and its destructor makes its first transaction.

#include <iostream>
#include <thread>

#include "knobs/config.h"
#include "knobs/context.h"
#include "library.h"

// The host has these.
#pragma GCC visibility push(default)
extern "C" knobs::Option<int>* HostsOption();
extern "C" void OnPluginLoad();
#pragma GCC visibility pop

namespace {

struct Busy {
  Busy() {
    OnPluginLoad();
    std::thread([] {
      knobs::Option<int>& n = *HostsOption();
      const knobs::Override guard(n, 5);
      std::cout << "worker: " << knobs::Bind([&] { return n.Get(); })() << " "
                << knobs::Context().With(n, 6)->Get(n) << "\n";
      (void)knobs::Transaction().Set(n, 7);
    }).join();
  }
  ~Busy() {
    knobs::Config::Global()
        .Commit(knobs::Transaction().Set(*HostsOption(), 8))
        .IgnoreError();
  }
} busy;

}  // namespace

LINK_EXPORT void CaptureContext(knobs::Context* out) {
  const knobs::Override guard(*HostsOption(), 9);
  *out = knobs::Context::Current();
}

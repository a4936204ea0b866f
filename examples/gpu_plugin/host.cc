// Creates clients with no options, with good ones and with bad ones. Then it
// compiles while another thread changes the options.

#include <array>
#include <atomic>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "knobs/context.h"
#include "options.h"
#include "plugin.h"

namespace {

GpuNamedValue Named(const char* name, GpuValueType type) {
  GpuNamedValue value = {};
  value.name = name;
  value.type = type;
  return value;
}

void Create(const std::vector<GpuNamedValue>& values) {
  std::array<char, 1024> reply{};
  const bool ok =
      GpuCreateClient(values.data(), values.size(), reply.data(), reply.size());
  std::printf("%s: %s\n", ok ? "created" : "refused", reply.data());
}

// Returns true if the code is that of the options which this call froze.
bool Compile() {
  const knobs::Context frozen = knobs::Context::Frozen("codegen");
  std::array<char, 1024> code{};
  return GpuCompile(frozen.ToJson().value().c_str(), code.data(),
                    code.size()) &&
         code.data() == "unroll " + std::to_string(frozen.Get(gpu_unroll)) +
                            (frozen.Get(gpu_fast_math) ? " fast" : "");
}

void CompileWhileOptionsChange() {
  std::atomic<bool> done = false;
  std::thread tuner([&] {
    for (int i = 0; !done; i = (i + 1) % 50)
      gpu_unroll.Set(1 + i).IgnoreError();
  });
  int right = 0;
  for (int i = 0; i < 1000; ++i) {
    const knobs::Override fast(gpu_fast_math, i % 2 == 0);
    right += Compile() ? 1 : 0;
  }
  done = true;
  tuner.join();
  std::printf("%d of 1000 kernels match their options\n", right);
}

}  // namespace

int main() {
  Create({});

  const std::array<int64_t, 2> ids = {0, 3};
  GpuNamedValue allocator = Named("allocator", kGpuString);
  allocator.string_value = "bfc";
  GpuNamedValue fraction = Named("memory_fraction", kGpuDouble);
  fraction.double_value = 0.5;
  GpuNamedValue devices = Named("visible_devices", kGpuInt64List);
  devices.list = ids.data();
  devices.list_size = ids.size();
  GpuNamedValue nodes = Named("num_nodes", kGpuInt64);
  nodes.int64_value = 4;
  Create({allocator, fraction, devices, nodes, Named("preallocate", kGpuBool)});

  allocator.string_value = "slab";
  fraction.double_value = 1.5;
  Create({allocator, fraction, Named("num_nodes", kGpuInt64),
          Named("nodeid", kGpuInt64)});
  CompileWhileOptionsChange();
}

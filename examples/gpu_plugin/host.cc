// Calls the plugin with no options, with good ones and with bad ones.

#include <array>
#include <cstdio>
#include <vector>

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
}

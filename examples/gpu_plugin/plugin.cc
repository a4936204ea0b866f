// A plugin's create-options belong to one client, so a Schema checks them. The
// options of a compilation come from the host, as a context.

#include "plugin.h"

#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "knobs/context.h"
#include "knobs/schema.h"
#include "options.h"

// In C++17, designated initialisers outside KNOBS_OPTION are an extension.
#pragma GCC diagnostic ignored "-Wc++20-extensions"

namespace {

enum class Allocator : uint8_t { kDefault, kPlatform, kBfc, kCudaAsync };

struct GpuOptions {
  Allocator allocator = Allocator::kDefault;
  double memory_fraction = 0.75;
  bool preallocate = true;
  std::optional<std::vector<int32_t>> visible_devices;
  int32_t node_id = 0;
  int32_t num_nodes = 1;
};

knobs::Schema<GpuOptions> MakeSchema() {
  return knobs::Schema<GpuOptions>()
      .Field("allocator", &GpuOptions::allocator, "How to get device memory.",
             {.choices = {{"default", Allocator::kDefault},
                          {"platform", Allocator::kPlatform},
                          {"bfc", Allocator::kBfc},
                          {"cuda_async", Allocator::kCudaAsync}}})
      .Field("memory_fraction", &GpuOptions::memory_fraction,
             "The share of device memory to use.", {.min = 0, .max = 1})
      .Field("preallocate", &GpuOptions::preallocate,
             "Take that share at once.")
      .Field("visible_devices", &GpuOptions::visible_devices,
             "The devices to use; all if unset.", {.min = 0})
      .Field("node_id", &GpuOptions::node_id, "This node's index.", {.min = 0})
      .Field("num_nodes", &GpuOptions::num_nodes, "Nodes in the job.",
             {.min = 1});
}

knobs::NamedValue ValueOf(const GpuNamedValue& value) {
  switch (value.type) {
    case kGpuString:
      return value.string_value;
    case kGpuBool:
      return value.bool_value;
    case kGpuInt64:
      return value.int64_value;
    case kGpuDouble:
      return value.double_value;
    default:
      return std::vector<int64_t>(value.list, value.list + value.list_size);
  }
}

absl::StatusOr<std::string> CreateClient(
    absl::Span<const GpuNamedValue> values) {
  knobs::NamedValues named;
  for (const GpuNamedValue& value : values)
    named.emplace_back(value.name, ValueOf(value));
  const absl::StatusOr<GpuOptions> options = MakeSchema().Parse(named);
  if (!options.ok()) return options.status();
  if (options->node_id >= options->num_nodes) {
    return absl::InvalidArgumentError("node_id must be below num_nodes");
  }
  const auto& devices = options->visible_devices;
  return absl::StrCat(
      "allocator=", static_cast<int>(options->allocator),
      " memory_fraction=", options->memory_fraction,
      " preallocate=", options->preallocate ? "true" : "false",
      " visible_devices=", devices ? absl::StrJoin(*devices, ",") : "all",
      " node_id=", options->node_id, " num_nodes=", options->num_nodes);
}

absl::StatusOr<std::string> Compile(const char* json) {
  static std::mutex mutex;
  static std::map<uint64_t, std::string> cache;
  const absl::StatusOr<knobs::Context> context =
      knobs::Context::FromJson(json, {.ignore_unknown = true}, "the host");
  if (!context.ok()) return context.status();
  const knobs::ScopedContext of_host(*context);
  // This also holds still any such option that the host does not know.
  const knobs::ScopedContext frozen(knobs::Context::Frozen("codegen"));

  const std::lock_guard<std::mutex> lock(mutex);
  std::string& code = cache[knobs::FingerprintOf("codegen")];
  if (code.empty())
    code = absl::StrCat("unroll ", gpu_unroll.Get(),
                        gpu_fast_math.Get() ? " fast" : "");
  return code;
}

bool Reply(const absl::StatusOr<std::string>& result, char* reply,
           size_t size) {
  std::snprintf(reply, size, "%s",
                (result.ok() ? *result : result.status().ToString()).c_str());
  return result.ok();
}

}  // namespace

bool GpuCompile(const char* context, char* reply, size_t reply_size) {
  return Reply(Compile(context), reply, reply_size);
}

bool GpuCreateClient(const GpuNamedValue* values, size_t count, char* reply,
                     size_t reply_size) {
  return Reply(CreateClient({values, count}), reply, reply_size);
}

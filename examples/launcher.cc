// Picks a server's set-up by name. Each set-up is a preset, so a flag or a
// variable can still change any part of it.
//
//   launcher --knobs_preset=disaggregated --serve_batch=64

#include <array>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "knobs/knobs.h"

using Slices = std::vector<std::string>;

KNOBS_OPTION(Slices, serve_prefill, {}, "Slices that only prefill.");
KNOBS_OPTION(Slices, serve_generate, {}, "Slices that only generate.");
KNOBS_OPTION(Slices, serve_interleaved, {}, "Slices that do both.");
KNOBS_OPTION(int, serve_batch, 1, "Requests decoded together.", .min = 1);
KNOBS_OPTION(std::string, serve_xla_flags, "", "Exported as XLA_FLAGS.",
             .env = "XLA_FLAGS");

namespace {

struct ServerConfig {
  Slices prefill;
  Slices generate;
  Slices interleaved;
  int batch;
};

absl::Status DefineSetUps() {
  const std::array<std::pair<const char*, knobs::Preset>, 4> set_ups = {{
      {"cpu_test",
       {"Prefill and generate on two host devices.",
        {{"serve_prefill", "cpu=1"},
         {"serve_generate", "cpu=1"},
         {"serve_xla_flags", "--xla_force_host_platform_device_count=2"}}}},
      {"cpu_interleaved",
       {"One host device does both.",
        {{"serve_interleaved", "cpu=1"},
         {"serve_xla_flags", "--xla_force_host_platform_device_count=1"}}}},
      {"interleaved",
       {"Eight accelerators do both.",
        {{"serve_interleaved", "tpu=8"},
         {"serve_batch", "32"},
         {"serve_xla_flags", "--xla_cpu_enable_fast_math=false"}}}},
      {"disaggregated",
       {"Two prefill slices feed one that generates.",
        {{"serve_prefill", "tpu=2,tpu=2"},
         {"serve_generate", "tpu=4"},
         {"serve_batch", "96"},
         {"serve_xla_flags", "--xla_cpu_enable_fast_math=true"}}}},
  }};
  absl::Status status;
  for (const auto& [name, preset] : set_ups) {
    status.Update(knobs::Config::Global().DefinePreset(name, preset));
  }
  return status;
}

absl::StatusOr<ServerConfig> ReadServerConfig() {
  const knobs::Values values = knobs::Config::Global().Snapshot();
  ServerConfig config = {values.Get(serve_prefill), values.Get(serve_generate),
                         values.Get(serve_interleaved),
                         values.Get(serve_batch)};
  if (config.interleaved.empty() &&
      (config.prefill.empty() || config.generate.empty())) {
    return absl::InvalidArgumentError(
        "no slices to serve on; pick a set-up with --knobs_preset (see "
        "--help)");
  }
  return config;
}

int Fail(const absl::Status& status) {
  std::cerr << status.message() << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (const absl::Status status = DefineSetUps(); !status.ok())
    return Fail(status);
  knobs::ParseCommandLine(argc, argv);
  const absl::StatusOr<ServerConfig> config = ReadServerConfig();
  if (!config.ok()) return Fail(config.status());

  // Before any thread starts, and before the other library reads it.
  static std::string assignment = "XLA_FLAGS=" + serve_xla_flags.Get();
  putenv(assignment.data());
  const char* exported = std::getenv("XLA_FLAGS");

  std::cout << "prefill [" << absl::StrJoin(config->prefill, " ")
            << "] generate [" << absl::StrJoin(config->generate, " ")
            << "] interleaved [" << absl::StrJoin(config->interleaved, " ")
            << "] batch " << config->batch
            << "\nXLA_FLAGS=" << (exported != nullptr ? exported : "") << "\n";
}

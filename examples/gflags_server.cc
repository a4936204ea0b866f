// A server on gflags and glog that has taken knobs. Its gflags, glog's too, get
// files, variables and reloads, and its own flags page shows its one option.
//
//   echo 'v: 1' > app.yaml
//   gflags_server --knobs_file=app.yaml
//
// Lines on standard input stand in for requests: work, flags, set NAME VALUE,
// explain NAME and reload.

#include <gflags/gflags.h>
#include <glog/logging.h>

#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "knobs/files.h"
#include "knobs/gflags.h"

DEFINE_int32(port, 80, "The port to listen on.");
KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);

namespace {

void Work() {
  LOG(INFO) << "working on port " << FLAGS_port << " with " << app_threads.Get()
            << " threads";
  VLOG(1) << "details";
}

// These two are the server's old page, which knows only gflags.
void ListFlags() {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  for (const auto& flag : flags)
    std::cout << flag.name << "=" << flag.current_value << "\n";
}

void SetFlag(const std::string& name, const std::string& value) {
  if (gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty())
    std::cout << "refused\n";
}

void Explain(const std::string& name) {
  const auto why = knobs::Config::Global().Explain(name);
  std::cout << (why.ok() ? why->ToString() : why.status().ToString()) << "\n";
}

void Reload() {
  const auto outcome = knobs::ReloadFiles();
  if (!outcome.ok()) {
    LOG(ERROR) << outcome.status().message();
    return;
  }
  for (const std::string& name : outcome->needs_restart)
    LOG(WARNING) << name << " needs a restart";
}

absl::Status StartUp(int argc, char** argv) {
  knobs::Config& config = knobs::Config::Global();
  absl::Status status = knobs::AdoptGflags(
      {.env_prefix = "APP_", .reloadable = {"v", "minloglevel"}});
  status.Update(config.SetSpec<int32_t>("port", {.min = 1, .max = 65535}));
  if (!status.ok()) return status;
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  return config.Validate();
}

}  // namespace

int main(int argc, char** argv) {
  gflags::SetCommandLineOptionWithMode("logtostderr", "true",
                                       gflags::SET_FLAGS_DEFAULT);
  google::InitGoogleLogging(argv[0]);
  knobs::SetWarningHandler(
      [](std::string_view message) { LOG(WARNING) << message; });
  if (const absl::Status status = StartUp(argc, argv); !status.ok()) {
    std::cerr << status.message() << "\n";
    return 1;
  }

  std::string name;
  std::string value;
  for (std::string command; std::cin >> command;) {
    if (command == "work") Work();
    if (command == "flags") ListFlags();
    if (command == "set" && std::cin >> name >> value) SetFlag(name, value);
    if (command == "explain" && std::cin >> name) Explain(name);
    if (command == "reload") Reload();
  }
}

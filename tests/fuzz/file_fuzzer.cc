// The input is a config file, which is loaded in each format in turn.

#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/strings/match.h"
#include "harness.h"
#include "knobs/files.h"

namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 6> kNames = {"a.json", "a.yaml", "a.toml",
                                               "a.env",  "a.ini",  "a.flags"};

// Gives the file in memory a name in each format.
struct Links {
  Links() {
    setenv("H", "1,${H}", /*overwrite=*/1);  // For expansion.
    fs::create_directory(directory);
    for (const char* name : kNames)
      fs::create_symlink(FileWith(""), directory / name);
  }
  ~Links() { fs::remove_all(directory); }

  fs::path directory =
      fs::temp_directory_path() / ("knobs_fuzz." + std::to_string(getpid()));
};

absl::Status LoadAndReload(const fs::path& path, bool ignore_unknown) {
  absl::Status status = knobs::LoadFile(path, {ignore_unknown});
  if (status.ok()) {
    const absl::StatusOr<knobs::Outcome> again = knobs::ReloadFiles();
    Require(again.ok() && again->changed.empty(),
            "an unchanged file changes nothing");
  } else {
    const auto has = [&](const std::string& part) {
      return absl::StrContains(status.message(), part);
    };
    Require(has(path.string()), "an error names the file");
    Require(has("line ") || has("it is empty") || has("UTF-16") ||
                has("KNOBS_WITH_"),
            "an error gives the line");
  }
  return status;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Links kLinks;
  for (const char* name : kNames) {
    FileWith({reinterpret_cast<const char*>(data), size});
    Attempt(
        [&] { return LoadAndReload(kLinks.directory / name, size % 4 == 0); });
  }
  return 0;
}

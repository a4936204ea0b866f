// Changes a directory in the steps that the kubelet takes for a ConfigMap.

#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <utility>

namespace test {

class Volume {
 public:
  using Files = std::map<std::string, std::string>;

  explicit Volume(std::filesystem::path directory)
      : directory_(std::move(directory)) {}

  // `after_swap` runs while the links for the keys are still the old ones.
  void Publish(
      const Files& files, const std::function<void()>& after_swap = [] {}) {
    namespace fs = std::filesystem;
    const std::string old = ".." + std::to_string(version_);
    const std::string next = ".." + std::to_string(++version_);
    fs::create_directories(directory_ / next);
    for (const auto& [name, text] : files)
      std::ofstream(directory_ / next / name) << text;
    fs::create_directory_symlink(next, directory_ / "..data_tmp");
    fs::rename(directory_ / "..data_tmp", directory_ / "..data");
    after_swap();
    for (const auto& [name, text] : files) {
      if (files_.erase(name) == 0)
        fs::create_symlink("..data/" + name, directory_ / name);
    }
    for (const auto& [name, text] : files_) fs::remove(directory_ / name);
    fs::remove_all(directory_ / old);
    files_ = files;
  }

 private:
  std::filesystem::path directory_;
  int version_ = 0;
  Files files_;
};

}  // namespace test

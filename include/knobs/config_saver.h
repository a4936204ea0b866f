// Scopes that undo what a test does to options. They need no GoogleTest.
//
//   knobs::testing::DefaultsOnly hermetic;  // APP_THREADS=64 is not seen here.

#pragma once

#include <functional>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC
namespace testing {

struct SaverOptions {
  // Options that are defined meanwhile stay, as a Python module's must.
  bool keep_definitions = false;
};

}  // namespace testing
namespace internal {

// Each returns a function that restores the registry to what it was.
std::function<void()> SaveConfig(testing::SaverOptions options);
std::function<void()> SaveAndClearConfig(testing::SaverOptions options);

}  // namespace internal
namespace testing {

// When a saver ends, it restores every layer of every option, the presets, the
// sources, the policy for variables, and which kStartup options have been
// read. It retires the options that Define or AdoptAbslFlags made meanwhile, so
// their names are free again. Callbacks get the restored values.
class [[nodiscard]] ConfigSaver {
 public:
  [[nodiscard]] ConfigSaver() : ConfigSaver(SaverOptions()) {}
  [[nodiscard]] explicit ConfigSaver(SaverOptions options)
      : restore_(internal::SaveConfig(options)) {}
  ConfigSaver(const ConfigSaver&) = delete;
  ConfigSaver& operator=(const ConfigSaver&) = delete;
  ~ConfigSaver() { restore_(); }

 private:
  std::function<void()> restore_;
};

// A ConfigSaver in whose scope every option starts from its default, or from
// what SetDefault gave. No variable, file, flag or other source from before it
// counts, but those that the test adds do, such as a ScopedEnv.
class [[nodiscard]] DefaultsOnly {
 public:
  [[nodiscard]] DefaultsOnly() : DefaultsOnly(SaverOptions()) {}
  [[nodiscard]] explicit DefaultsOnly(SaverOptions options)
      : restore_(internal::SaveAndClearConfig(options)) {}
  DefaultsOnly(const DefaultsOnly&) = delete;
  DefaultsOnly& operator=(const DefaultsOnly&) = delete;
  ~DefaultsOnly() { restore_(); }

 private:
  std::function<void()> restore_;
};

}  // namespace testing
KNOBS_INTERNAL_END_PUBLIC

// How options enter the registry.

#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "absl/status/status.h"
#include "knobs/internal/definition.h"
#include "knobs/internal/handle.h"

KNOBS_INTERNAL_BEGIN

// Joins a KNOBS_OPTION's handle to its entry, which it makes if there is none.
ABSL_ATTRIBUTE_NOINLINE Entry& Attach(const Handle& handle);

// This works even in a static constructor that runs before Register has.
inline Entry& EntryOf(const Handle& handle) {
  Entry* entry = handle.entry.load(std::memory_order_acquire);
  return ABSL_PREDICT_TRUE(entry != nullptr) ? *entry : Attach(handle);
}
template <typename AnyOption>
Entry& EntryOf(const AnyOption& option) {
  return EntryOf(Access::Rep(option));
}

// Each source file that sees a KNOBS_OPTION calls this at start-up with the
// definition as that file saw it. The handle alone would not show a conflict,
// because the linker keeps one of several inline variables without comparing.
bool Register(const Handle& handle, const char* name, const Type& type,
              const char* arguments, const char* file, int line);

// Registers an option for Config::Define.
absl::Status RegisterAtRunTime(const Handle& handle, std::string_view name,
                               std::unique_ptr<Definition> definition,
                               const Value& default_value);

KNOBS_INTERNAL_END

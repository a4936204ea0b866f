// An option as inline code sees it. docs/architecture.md gives the argument for
// each memory order.

#ifndef KNOBS_INTERNAL_HANDLE_H_
#define KNOBS_INTERNAL_HANDLE_H_

#include <atomic>
#include <cstdint>
#include <string_view>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "absl/status/status.h"
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

struct Description;
struct Entry;

// As a slot: take the slow path. It is past the end of every thread's table.
inline constexpr uint32_t kNotReady = UINT32_MAX;

// In `Handle::word`, the lowest 2^32 signed words are not values. Each says to
// look in the thread's table, at the slot in its low half. An option whose
// value lies among them, as -0.0 does, is read through its entry.
constexpr Word MarkerFor(uint32_t slot) { return (Word{1} << 63U) | slot; }
constexpr bool IsMarker(Word word) {
  return static_cast<int64_t>(word) <=
         static_cast<int64_t>(MarkerFor(kNotReady));
}

// A thread reads through a pointer to the process-wide word or to an
// override's, so both are plain words, and these access the first.
inline Word LoadWord(const Word& word) {
  return __atomic_load_n(&word, __ATOMIC_SEQ_CST);
}
inline void StoreWord(Word& word, Word value) {
  __atomic_store_n(&word, value, __ATOMIC_SEQ_CST);
}

// What a KNOBS_OPTION knows at compile time.
struct Definition {
  const char* name = nullptr;
  const char* arguments = nullptr;  // As written, to tell definitions apart.
  CallSite site = {"", 0};
  void (*describe)(Description&) = nullptr;
};

// One copy of an option's variable. Shared libraries may each have their own;
// all lead to one entry.
struct Handle {
  Entry& entry() const {
    Entry* known = attached.load(std::memory_order_acquire);
    return ABSL_PREDICT_TRUE(known != nullptr) ? *known : Attach();
  }

  // Joins the registry, for a use that comes before the registrar has run.
  ABSL_ATTRIBUTE_NOINLINE Entry& Attach() const;

  // A scalar's value while that is the same on every thread, or else a marker.
  mutable std::atomic<Word> word{MarkerFor(kNotReady)};

  // The option's slot, once a guard on a word from `guard_low` to `guard_low +
  // guard_span` needs no further check.
  mutable std::atomic<uint32_t> guard_slot{kNotReady};
  mutable Word guard_low = 0;
  mutable Word guard_span = 0;

  mutable std::atomic<Entry*> attached{nullptr};
  mutable const Handle* next = nullptr;  // The entry's other handles.
  const Type* type = nullptr;
  Definition definition;
};

// Opens the private parts of public classes to the library.
struct Access {
  template <typename Public>
  static auto& Rep(Public& object) {
    return object.rep_;
  }
  template <typename Public, typename... Args>
  static Public Make(Args&&... args) {
    return Public(static_cast<Args&&>(args)...);
  }
};

template <typename AnyOption>
Entry& EntryOf(const AnyOption& option) {
  return Access::Rep(option).entry();
}

// The registrar. Every source file that sees a definition reports its own view
// of it, because the linker keeps one of several inline variables unchecked.
bool Register(const Handle& handle, const Type& type, const char* arguments,
              const char* file, int line);

std::string_view NameOf(const Entry& entry);
absl::Status SetValue(Entry& entry, const Value& value, CallSite site);
absl::Status ResetValue(Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_HANDLE_H_

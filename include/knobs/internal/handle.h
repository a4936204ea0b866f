// An option as inline code sees it. docs/architecture.md gives the argument for
// each memory order.

#ifndef KNOBS_INTERNAL_HANDLE_H_
#define KNOBS_INTERNAL_HANDLE_H_

#include <atomic>
#include <cstdint>
#include <string_view>

#include "absl/base/optimization.h"
#include "absl/status/status.h"
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

struct Description;

// In `Handle::word`: ask the cell. An option that really has this value is
// still read correctly. It fits an x86 immediate, so the compare is one
// instruction.
inline constexpr Word kAskCell = 0xffff'ffff'ab5e'11edU;

// In a cell's slots: take the slow path. It is past the end of every table.
inline constexpr uint32_t kNotReady = UINT32_MAX;

// The part of a registry entry that is read without a lock.
struct Cell {
  // The process-wide value.
  std::atomic<Word> word{0};

  // The option's index in each thread's table, once `word` may be read. Options
  // that need no slot share slot 0, which stays empty.
  std::atomic<uint32_t> read_slot{kNotReady};

  // The same index, once a guard on a word from `guard_low` to `guard_low +
  // guard_span` needs no further check.
  std::atomic<uint32_t> guard_slot{kNotReady};
  Word guard_low = 0;
  Word guard_span = 0;
};

// What a KNOBS_OPTION knows at compile time.
struct Definition {
  const char* name = nullptr;
  const char* arguments = nullptr;  // As written, to tell definitions apart.
  CallSite site;
  void (*describe)(Description&) = nullptr;
};

// One copy of an option's variable. Shared libraries may each have their own;
// all lead to one cell.
struct Handle {
  Cell& cell() const {
    Cell* known = attached.load(std::memory_order_acquire);
    return ABSL_PREDICT_TRUE(known != nullptr) ? *known : Attach();
  }

  // Joins the registry, for a use that comes before the registrar has run.
  Cell& Attach() const;

  // A copy of the cell's word while that is the answer on every thread.
  mutable std::atomic<Word> word{kAskCell};
  mutable std::atomic<Cell*> attached{nullptr};
  mutable const Handle* next = nullptr;  // The cell's other handles.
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
Cell& CellOf(const AnyOption& option) {
  return Access::Rep(option).cell();
}

// The registrar. Every source file that sees a definition reports its own view
// of it, because the linker keeps one of several inline variables unchecked.
bool Register(const Handle& handle, const Type& type, const char* arguments,
              const char* file, int line);

std::string_view NameOf(const Cell& cell);
absl::Status SetValue(Cell& cell, const Value& value, CallSite site);
absl::Status ResetValue(Cell& cell);

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_HANDLE_H_

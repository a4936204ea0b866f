// An option whose type is known only at run time, for bindings and tools.
//
//   absl::StatusOr<knobs::AnyOption> threads = config.Find("app_threads");
//   if (!threads.ok()) return threads.status();
//   absl::Status status = threads->Set(8, "train.py:12");

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/status/statusor.h"
#include "knobs/dynamic.h"
#include "knobs/info.h"
#include "knobs/option.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// A guard from AnyOption::Override. Like knobs::Override, it gives one option a
// value on the thread, or in the task, that made it. But it can be moved, and
// it may end in any order and on any thread, as under a garbage collector.
// Destroying it, or assigning `{}` to it, ends it.
class [[nodiscard]] AnyOverride {
 public:
  AnyOverride() = default;

  // Ends the guard, but keeps its value for Repeat.
  void End();

  // Returns a new guard with the same value and origin, on this thread, and
  // runs no check again. With these two, a scheduler can switch a task's
  // overrides.
  AnyOverride Repeat() const;

 private:
  friend internal::Access;
  explicit AnyOverride(internal::MovableGuard* guard) : rep_(guard) {}

  std::unique_ptr<internal::MovableGuard, internal::EndGuard> rep_;
};

// A handle that is cheap to copy, valid for ever and thread-safe. The members
// that Option has too do the same here, but return an error where those abort.
//
// A Dynamic must be of the kind that Get gives, except that an integer will do
// for a double or a size. Each write takes an optional `origin`, such as
// "train.py:12", which explanations and errors show in place of the C++ line.
class AnyOption {
 public:
  template <typename T>
  explicit AnyOption(Option<T>& option) : rep_(&internal::EntryOf(option)) {}

  std::string_view name() const { return internal::NameOf(*rep_); }
  OptionInfo Info() const;
  Explanation Explain() const;

  // These give a secret's value too, so show people Explain instead.
  //
  //   std::optional<int> threads = option.Get()->As<int>();
  absl::StatusOr<Dynamic> Get() const;
  absl::StatusOr<Dynamic> GetGlobal() const;

  absl::Status Set(const Dynamic& value,
                   internal::Caller origin = internal::CallSite::Here()) const;
  absl::Status SetDefault(
      const Dynamic& value,
      internal::Caller origin = internal::CallSite::Here()) const;
  absl::Status Reset() const;

  Subscription OnChange(std::function<void(const Dynamic&)> callback) const;

  //   absl::StatusOr<knobs::AnyOverride> guard = option.Override(1);
  absl::StatusOr<AnyOverride> Override(
      const Dynamic& value,
      internal::Caller origin = internal::CallSite::Here()) const;

  // Returns the typed option, or null if its type is not `T` or it is an
  // adopted flag.
  //
  //   if (knobs::Option<int>* threads = option.As<int>()) threads->Get();
  template <typename T>
  Option<T>* As() const {
    static_assert(std::is_standard_layout_v<Option<T>>);
    return reinterpret_cast<Option<T>*>(HandleFor(internal::kType<T>));
  }

 private:
  friend internal::Access;
  explicit AnyOption(internal::Entry* entry) : rep_(entry) {}

  internal::Handle* HandleFor(const internal::Type& type) const;

  internal::Entry* rep_;
};

// For a binding to a language that has a global lock, such as Python. Whenever
// a thread is to wait for a check, rule or callback on another, knobs calls
// `hook`, which must release that lock if it is held, and call `wait` once.
void SetWaitHook(void (*hook)(const std::function<void()>& wait));

KNOBS_INTERNAL_END_PUBLIC

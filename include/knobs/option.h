// Typed options: define one, read it, set it, override it on one thread.
//
//   KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);
//
//   int n = app_threads.Get();
//   knobs::Override serial(app_threads, 1);  // This thread, this scope.
//
// The value that wins is the last of: default, preset, file, environment,
// flag or code (the later write), thread override.

#ifndef KNOBS_OPTION_H_
#define KNOBS_OPTION_H_

#include <concepts>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/description.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/read.h"
#include "knobs/internal/thread_state.h"
#include "knobs/internal/traits.h"
#include "knobs/spec.h"          // IWYU pragma: export
#include "knobs/subscription.h"  // IWYU pragma: export

// KNOBS_OPTION(type, name, default, help, knobs::Spec fields...)
//
// Defines `knobs::Option<type> name`, at namespace scope in a header or a
// source file. The option works from any static constructor or destructor, with
// no start-up call. The default, help and spec are evaluated once, at first
// use. A list default is written `std::vector<int>({1, 2})`.
//
// Names are global across namespaces. The same definition seen twice is one
// option; two different definitions of a name, or an invalid one, are fatal.
#define KNOBS_OPTION(type, name, default_value, help, ...)                     \
  ABSL_ATTRIBUTE_COLD inline void KnobsInternalDescribe_##name(                \
      ::knobs::internal::Description&);                                        \
  inline constinit ::knobs::Option<type> name(                                 \
      ::knobs::internal::Definition{#name,                                     \
                                    #default_value "," #help "," #__VA_ARGS__, \
                                    {__FILE__, __LINE__},                      \
                                    &KnobsInternalDescribe_##name});           \
  inline void KnobsInternalDescribe_##name(                                    \
      ::knobs::internal::Description& knobs_internal_out) {                    \
    ::knobs::internal::Describe<type>(knobs_internal_out, default_value, help, \
                                      {__VA_ARGS__});                          \
  }                                                                            \
  [[maybe_unused]] static const bool knobs_internal_registered_##name =        \
      ::knobs::internal::Register(::knobs::internal::Access::Rep(name),        \
                                  ::knobs::internal::kType<type>,              \
                                  #default_value "," #help "," #__VA_ARGS__,   \
                                  __FILE__, __LINE__)

namespace knobs {

// A value read without a copy. It stays valid and unchanged for as long as the
// view, or a copy of the view on any thread, lives.
template <typename T>
class ValueView {
 public:
  const T& operator*() const ABSL_ATTRIBUTE_LIFETIME_BOUND {
    return pinned_.get();
  }
  const T* operator->() const ABSL_ATTRIBUTE_LIFETIME_BOUND {
    return &pinned_.get();
  }

 private:
  friend internal::Access;
  explicit ValueView(const internal::Handle& handle) : pinned_(handle) {}

  internal::Pinned<T> pinned_;
};

// Made by KNOBS_OPTION or Config::Define, and never destroyed. Every member is
// thread-safe. A read whose value would come from a bad environment variable is
// fatal; ParseCommandLine and Config::Validate report those first.
//
// Where a value is given, the wrong kind does not compile (a pointer or number
// for a bool, a float for an integer) and other numbers are range-checked.
template <typename T>
class Option {
 public:
  using value_type = T;

  constexpr explicit Option(const internal::Definition& definition)
      : rep_{.type = &internal::kType<T>, .definition = definition} {}
  Option(const Option&) = delete;
  Option& operator=(const Option&) = delete;

  std::string_view name() const { return internal::NameOf(rep_.entry()); }

  // The value on this thread.
  [[nodiscard]] ABSL_ATTRIBUTE_ALWAYS_INLINE T Get() const {
    if constexpr (internal::Scalar<T>) {
      return internal::FromWord<T>(internal::ReadWord(rep_));
    } else {
      return *View();
    }
  }

  // The process-wide value, ignoring overrides.
  [[nodiscard]] T GetGlobal() const {
    return internal::ReadEntry<T>(rep_.entry(), internal::Reach::kProcess);
  }

  // The value on this thread, without a copy.
  [[nodiscard]] ValueView<T> View() const {
    return internal::Access::Make<ValueView<T>>(rep_);
  }

  // Sets the process-wide value. Under an override it shows once that ends.
  template <internal::RightKindFor<T> V = T>
  [[nodiscard]] absl::Status Set(
      const V& value, internal::CallSite site = internal::CallSite::Here()) {
    return internal::SetValue(rep_.entry(), internal::Encode(value), site);
  }

  // Withdraws what flags and code wrote, so that the next layer shows.
  [[nodiscard]] absl::Status Reset() {
    return internal::ResetValue(rep_.entry());
  }

  // Calls `callback` now, and after each change of the process-wide value until
  // the subscription ends. It runs on a writer's thread with no lock held and
  // no overrides, and may read and set options. Its calls never overlap, may be
  // merged under concurrent writers, and end on the final value.
  template <std::invocable<const T&> Fn>
  Subscription OnChange(Fn callback) const {
    const auto kept = std::make_shared<Fn>(std::move(callback));
    return internal::Subscribe(rep_.entry(), [kept](internal::Word word) {
      const T& value = internal::FromWord<T>(word);
      (*kept)(value);
    });
  }

 private:
  friend internal::Access;

  internal::Handle rep_;
};

// Gives an option a value on this thread until the guard ends. The newest live
// guard wins, and guards may end in any order. A guard on a bool, number or
// enum allocates nothing.
//
// Fatal: an invalid value, an option that allows no override, and ending on
// another thread. For text from outside the program, use Context::WithText.
template <typename T>
class [[nodiscard]] Override {
 public:
  template <internal::RightKindFor<T> V = T>
  [[nodiscard]] Override(const Option<T>& option, const V& value,
                         internal::CallSite site = internal::CallSite::Here()) {
    const internal::Handle& handle = internal::Access::Rep(option);
    if constexpr (!internal::Scalar<T>) {
      box_ = internal::LinkValue(guard_, handle.entry(),
                                 internal::Encode(value), site);
    } else if (internal::PlainlyFits<T>(value)) {
      internal::LinkWord(guard_, handle,
                         internal::ToWord(static_cast<T>(value)), site);
    } else {
      internal::LinkValue(guard_, handle.entry(), internal::Encode(value),
                          site);
    }
  }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { guard_.Unlink(); }

 private:
  struct NoBox {};

  internal::Guard guard_;
  [[no_unique_address]] std::conditional_t<
      internal::Scalar<T>, NoBox, std::shared_ptr<const internal::Box>> box_;
};

template <typename T, typename V = T>
Override(const Option<T>&, const V&) -> Override<T>;

}  // namespace knobs

#endif  // KNOBS_OPTION_H_

// Typed options: define one, read it, override it on one thread.
//
//   KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);
//
//   int n = app_threads.Get();
//   knobs::Override serial(app_threads, 1);  // This thread, this scope.
//
// The value that wins is the last of: default, SetDefault, preset, file,
// environment, flag or code (the later write), live, thread override.
//
// This header leaves out absl::Status, which is slow to compile. For Set,
// SetDefault, Reset, a `.check` or a knobs::Spec, include "knobs/option.h".

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/base/attributes.h"
#include "absl/time/time.h"
#include "knobs/bytes.h"  // IWYU pragma: export
#include "knobs/internal/definition.h"
#include "knobs/internal/guard.h"
#include "knobs/internal/read.h"
#include "knobs/mutability.h"    // IWYU pragma: export
#include "knobs/subscription.h"  // IWYU pragma: export
#include "knobs/version.h"       // IWYU pragma: export

// KNOBS_OPTION(type, name, default, help, fields of knobs::Spec...)
//
// Defines `knobs::Option<type> name`, at namespace scope in a header or a
// source file. The option works from any static constructor or destructor, with
// no start-up call. The default, help and spec are evaluated at first use. A
// list default is written `std::vector<int>({1, 2})`.
//
// A default or a bound that reads other options follows them, from every source
// and under overrides. It is evaluated again whenever they differ:
//
//   KNOBS_OPTION(int, app_backlog, app_threads.Get() * 2, "Queued requests.");
//
// Names are global across namespaces. The same definition seen twice is one
// option, whatever its help. Conflicting or invalid definitions are fatal.
#define KNOBS_OPTION(type, name, default_value, ...)     \
  KNOBS_INTERNAL_OPTION(                                 \
      (type), name, #name, #default_value, #__VA_ARGS__, \
      (default_value, KNOBS_INTERNAL_HELP_AND_SPEC(__VA_ARGS__)))

// KNOBS_OPTION_NAMED(type, variable, "name", default, help, fields...)
//
// Like KNOBS_OPTION, for a C++ variable whose name is not the option's:
//
//   KNOBS_OPTION_NAMED(int, kUmask, "umask", 022, "Mode bits to clear.");
#define KNOBS_OPTION_NAMED(type, variable, name, default_value, ...) \
  KNOBS_INTERNAL_OPTION(                                             \
      (type), variable, name, #default_value, #__VA_ARGS__,          \
      (default_value, KNOBS_INTERNAL_HELP_AND_SPEC(__VA_ARGS__)))

KNOBS_INTERNAL_BEGIN_PUBLIC
namespace internal {

// The members of Option that need no template.
std::string_view NameOf(const Entry& entry);
Subscription Subscribe(Entry& entry,
                       std::function<void(Word, const void* object)> callback);

}  // namespace internal

// Sends every warning of knobs to `handler`, or with null to stderr again. It
// is called on the thread that warns, with no lock held, and must not throw.
//
//   knobs::SetWarningHandler([](std::string_view w) { LOG(WARNING) << w; });
void SetWarningHandler(std::function<void(std::string_view)> handler);

// The type of an option with named items, written "a=1,b=2". Unlike std::map,
// it has no comma to end the first argument of KNOBS_OPTION.
template <typename T>
using Map = std::map<std::string, T>;

// A value read without a copy. It stays valid and unchanged for as long as the
// view, or a copy of the view on any thread, lives.
template <typename T>
class ValueView {
 public:
  const T& operator*() const ABSL_ATTRIBUTE_LIFETIME_BOUND {
    return rep_.get();
  }
  const T* operator->() const ABSL_ATTRIBUTE_LIFETIME_BOUND {
    return &rep_.get();
  }

 private:
  friend internal::Access;
  explicit ValueView(const internal::Handle& handle) : rep_(handle) {}

  internal::ViewRep<T> rep_;
};

// KNOBS_OPTION or Config::Define makes an option, and nothing destroys it.
// Every member is thread-safe. A read whose value would come from a bad
// environment variable is fatal; ParseCommandLine and Config::Validate report
// such variables first.
//
// A value of the wrong kind (a pointer or number for a bool, a float for an
// integer) does not compile. Other numbers are range-checked.
template <typename T>
class Option {
 public:
  using value_type = T;

  // For KNOBS_OPTION and Config::Define only.
  constexpr explicit Option(
      internal::CallSite site, const char* macro_name = nullptr,
      uint64_t digest = 0,
      decltype(internal::Handle::evaluate) evaluate = nullptr)
      : rep_{&internal::kType<T>, site, macro_name, digest, evaluate} {}
  Option(const Option&) = delete;
  Option& operator=(const Option&) = delete;

  std::string_view name() const { return internal::NameOf(EntryOf(rep_)); }

  // The value on this thread. For a bool, number, enum, size or std::chrono
  // duration that has been read before, this and GetGlobal are
  // async-signal-safe, unless its definition reads other options.
  [[nodiscard]] ABSL_ATTRIBUTE_ALWAYS_INLINE T Get() const {
    if constexpr (internal::kIsScalar<T>) {
      return internal::FromWord<T>(internal::ReadWord(rep_));
    } else {
      return *View();
    }
  }

  // The process-wide value, ignoring overrides.
  [[nodiscard]] T GetGlobal() const {
    return internal::ReadAs<T>(EntryOf(rep_), internal::Overrides::kIgnore);
  }

  // The value on this thread, without a copy.
  //
  //   const auto ports = app_ports.View();
  //   for (const int port : *ports) Listen(port);
  [[nodiscard]] ValueView<T> View() const {
    return internal::Access::Make<ValueView<T>>(rep_);
  }

  // Sets the process-wide value. A thread with an override sees the new value
  // once its override ends.
  //
  //   absl::Status status = app_threads.Set(8);
  template <typename V = T, internal::IfRightKind<V, T> = 0>
  [[nodiscard]] auto Set(const V& value,
                         internal::CallSite site = internal::CallSite::Here()) {
    return WithStatus::Set(EntryOf(rep_), internal::Encode(value), site);
  }

  // Gives a library's option the program's own default. Every other source
  // outranks it, and help shows it.
  //
  //   absl::Status status = lib_cache_size.SetDefault(1000);
  template <typename V = T, internal::IfRightKind<V, T> = 0>
  [[nodiscard]] auto SetDefault(
      const V& value, internal::CallSite site = internal::CallSite::Here()) {
    return WithStatus::SetDefault(EntryOf(rep_), internal::Encode(value), site);
  }

  // Withdraws what flags and code wrote, so that the next layer wins.
  //
  //   absl::Status status = app_threads.Reset();
  [[nodiscard]] auto Reset() { return WithStatus::Reset(EntryOf(rep_)); }

  // Calls `callback` now, and after each change of the process-wide value until
  // the subscription ends. The callback runs on a writer's thread with no lock
  // held and no overrides, and may read and set options. Its calls never
  // overlap, may be merged under concurrent writers, and end on the final
  // value.
  //
  //   knobs::Subscription watch = app_level.OnChange(&SetLogLevel);
  template <typename Fn,
            std::enable_if_t<std::is_invocable_v<Fn, const T&>, int> = 0>
  Subscription OnChange(Fn callback) const {
    const auto shared = std::make_shared<Fn>(std::move(callback));
    return internal::Subscribe(
        EntryOf(rep_), [shared]([[maybe_unused]] internal::Word bits,
                                [[maybe_unused]] const void* object) {
          if constexpr (internal::kIsScalar<T>) {
            (*shared)(static_cast<const T&>(internal::FromWord<T>(bits)));
          } else {
            (*shared)(*static_cast<const T*>(object));
          }
        });
  }

 private:
  friend internal::Access;
  using WithStatus = internal::ForThisIncludeOptionH<T>;

  internal::Handle rep_;
};

// A guard that gives an option a value on this thread until the guard ends. The
// newest live guard wins, and guards may end in any order. A guard on a bool,
// number or enum allocates nothing.
//
//   knobs::Override serial(app_threads, 1);
//
// These are fatal: an invalid value, an option that allows no override, and a
// guard that ends on another thread, unless it belongs to a TaskOverrides. For
// text from outside the program, use Context::WithText, which returns an error.
template <typename T>
class [[nodiscard]] Override {
 public:
  template <typename V = T, internal::IfRightKind<V, T> = 0>
  [[nodiscard]] Override(const Option<T>& option, const V& value,
                         internal::CallSite site = internal::CallSite::Here()) {
    const internal::Handle& handle = internal::Access::Rep(option);
    if constexpr (!internal::kIsScalar<T>) {
      layer_ = internal::PushObject<T>(guard_, handle, value, site);
    } else if (internal::IsSurelyInRange<T>(value)) {
      PushWord(guard_, handle, internal::ToWord(static_cast<T>(value)), site);
    } else {
      PushValue(guard_, handle, internal::Encode(value), site);
    }
  }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { guard_.Pop(); }

 private:
  struct Nothing {};

  internal::Guard guard_;
  std::conditional_t<internal::kIsScalar<T>, Nothing, internal::LayerPtr>
      layer_;
};

template <typename T, typename V = T>
Override(const Option<T>&, const V&) -> Override<T>;

KNOBS_INTERNAL_END_PUBLIC

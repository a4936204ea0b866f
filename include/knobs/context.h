// Carries overrides to the threads that do the work.
//
//   knobs::Override fast(app_mode, "fast");
//   pool.Schedule(knobs::Bind([] { app_mode.Get(); }));  // "fast"

#ifndef KNOBS_CONTEXT_H_
#define KNOBS_CONTEXT_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/held.h"
#include "knobs/internal/thread_state.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"
#include "knobs/option.h"  // IWYU pragma: export

namespace knobs {

// An immutable set of overrides. It is cheap to copy, outlives the guards that
// it came from, and may be used by many threads at once.
class Context {
 public:
  // No overrides.
  Context() = default;

  // This thread's overrides.
  [[nodiscard]] static Context Current();

  // A copy with one more override. FailedPrecondition if the option allows
  // none.
  template <typename T, internal::RightKindFor<T> V = T>
  [[nodiscard]] absl::StatusOr<Context> With(
      const Option<T>& option, const V& value,
      internal::CallSite site = internal::CallSite::Here()) const {
    return WithValue(internal::EntryOf(option), internal::Encode(value), site);
  }

  // The same from text, for any option that allows overrides.
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here()) const;

  // The same for a caller who may set only the options in `allowed`. Another
  // option is a FailedPrecondition error, and no error suggests one.
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      const std::vector<std::string>& allowed,
      internal::CallSite site = internal::CallSite::Here()) const;

  // So that `{}` allows nothing, and two literals are two names.
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      std::initializer_list<std::string_view> allowed,
      internal::CallSite site = internal::CallSite::Here()) const {
    return WithText(name, text,
                    std::vector<std::string>(allowed.begin(), allowed.end()),
                    site);
  }

  // This context's override, or else the process-wide value.
  template <typename T>
  [[nodiscard]] T Get(const Option<T>& option) const {
    return internal::ReadHeld<T>(rep_.get(), internal::EntryOf(option));
  }

  // The overrides, as in "app_debug=true, app_n=2". For people; the format may
  // change.
  std::string ToString() const;

 private:
  friend internal::Access;

  absl::StatusOr<Context> WithValue(internal::Entry& entry,
                                    const internal::Value& value,
                                    internal::CallSite site) const;

  std::shared_ptr<const internal::OverrideSet> rep_;
};

// Replaces this thread's overrides with those of a context, hiding older guards
// and scopes while it lives. Guards and scopes may end in any order; ending on
// another thread is fatal.
class [[nodiscard]] ScopedContext {
 public:
  [[nodiscard]] explicit ScopedContext(Context context)
      : context_(std::move(context)),
        scope_(internal::EnterScope(internal::Access::Rep(context_).get())) {}

 private:
  Context context_;
  internal::Scope scope_;
};

namespace internal {

uint64_t ComputeFingerprint();

template <typename Fn>
class BoundCall {
 public:
  BoundCall(Context context, Fn fn)
      : context_(std::move(context)), fn_(std::move(fn)) {}

  template <typename... Args>
  std::invoke_result_t<Fn&, Args...> operator()(Args&&... args) & {
    return Call(fn_, std::forward<Args>(args)...);
  }
  template <typename... Args>
    requires std::is_invocable_v<Fn&, Args...> &&
             std::is_invocable_v<const Fn&, Args...>
  decltype(auto) operator()(Args&&... args) const& {
    return Call(fn_, std::forward<Args>(args)...);
  }
  template <typename... Args>
  std::invoke_result_t<Fn, Args...> operator()(Args&&... args) && {
    return Call(std::move(fn_), std::forward<Args>(args)...);
  }

 private:
  // Borrows the context, so that calls write no shared reference count.
  template <typename F, typename... Args>
  decltype(auto) Call(F&& fn, Args&&... args) const {
    const Scope scope = EnterScope(Access::Rep(context_).get());
    return std::invoke(std::forward<F>(fn), std::forward<Args>(args)...);
  }

  Context context_;
  Fn fn_;
};

}  // namespace internal

// Returns a callable that runs `fn`, wherever it is called, under the overrides
// that this thread has now. It can be copied if `fn` can, and must outlive its
// calls.
template <typename Fn>
[[nodiscard]] auto Bind(Fn&& fn) {
  return internal::BoundCall<std::decay_t<Fn>>(Context::Current(),
                                               std::forward<Fn>(fn));
}

// A cache key over the names and this thread's values of the `.in_fingerprint`
// options. It is the same in every process, build and release of knobs;
// docs/threads.md defines it. It is not a cryptographic hash.
[[nodiscard]] inline uint64_t Fingerprint() {
  const internal::ThreadState& thread = internal::this_thread;
  const bool known = thread.fingerprint_version ==
                     internal::marked_version.load(std::memory_order_acquire);
  return ABSL_PREDICT_TRUE(known) ? thread.fingerprint
                                  : internal::ComputeFingerprint();
}

}  // namespace knobs

#endif  // KNOBS_CONTEXT_H_

// Carries overrides to the threads, coroutines and fibers that do the work.
//
//   knobs::Override fast(app_mode, "fast");
//   pool.Schedule(knobs::Bind([] { app_mode.Get(); }));  // "fast"

#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/any_option.h"
#include "knobs/fingerprint.h"  // IWYU pragma: export
#include "knobs/internal/frames.h"
#include "knobs/internal/task.h"
#include "knobs/option.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

struct FromJsonOptions {
  // Skips names that are no option's, for a plugin that knows only its own.
  bool ignore_unknown = false;
};

// An immutable set of overrides. It is cheap to copy, outlives the guards that
// it came from, and may be used by many threads at once.
class Context {
 public:
  // No overrides.
  Context() = default;

  // This thread's overrides.
  [[nodiscard]] static Context Current() {
    return Context(internal::CaptureOverrides());
  }

  // This thread's overrides, and its values of the options that are in the
  // fingerprint, or that have `tag`. Work under the result sees no later change
  // of those. An adopted flag cannot be frozen, since it is read directly.
  //
  //   knobs::ScopedContext scope(knobs::Context::Frozen());
  //   cache[knobs::Fingerprint()] = Compile();
  [[nodiscard]] static Context Frozen();
  [[nodiscard]] static Context Frozen(std::string_view tag);

  // Reads what ToJson wrote, all or nothing. A kProcess option is frozen at its
  // value, and a kStartup option must have its value already. So this is for
  // text from your own programs; WithText is for a client's.
  [[nodiscard]] static absl::StatusOr<Context> FromJson(
      std::string_view json, FromJsonOptions options = {},
      internal::Caller origin = internal::CallSite::Here());

  // Returns a copy with one more override. The error is FailedPrecondition if
  // the option allows no overrides.
  //
  //   absl::StatusOr<knobs::Context> fast = context.With(app_mode, "fast");
  template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
  [[nodiscard]] absl::StatusOr<Context> With(
      const Option<T>& option, const V& value,
      internal::CallSite site = internal::CallSite::Here()) const {
    return WithInput(internal::EntryOf(option),
                     internal::Input::Of(internal::Encode(value)), site);
  }

  [[nodiscard]] absl::StatusOr<Context> With(
      AnyOption option, const Dynamic& value,
      internal::Caller origin = internal::CallSite::Here()) const;

  // Like With, but takes the name of any option and its value as text.
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      internal::CallSite site = internal::CallSite::Here()) const;

  // Like WithText, for a caller who may set only the options in `allowed`. Any
  // other option is a FailedPrecondition error, and is never suggested.
  //
  //   auto context = knobs::Context().WithText(name, text, {"app_mode"});
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      const std::vector<std::string>& allowed,
      internal::CallSite site = internal::CallSite::Here()) const;

  // This overload makes `{}` an empty list and `{"a", "b"}` two names, which
  // the overloads above would read as a call site and as a pair of iterators.
  [[nodiscard]] absl::StatusOr<Context> WithText(
      std::string_view name, std::string_view text,
      std::initializer_list<std::string_view> allowed,
      internal::CallSite site = internal::CallSite::Here()) const {
    return WithText(name, text,
                    std::vector<std::string>(allowed.begin(), allowed.end()),
                    site);
  }

  // The value that a thread reads under this context.
  template <typename T>
  [[nodiscard]] T Get(const Option<T>& option) const {
    const internal::Scope scope(rep_.get());
    return option.Get();
  }

  // The overrides by name, as AnyOption::Get gives them, secrets too.
  Dynamic::Map Overrides() const;

  // Returns those as a JSON object, for another process or a C interface. It
  // fails on a secret, and on a value that JSON cannot hold.
  absl::StatusOr<std::string> ToJson() const;

  // The overrides, as in "app_debug=true, app_n=2". For people; the format may
  // change.
  std::string ToString() const;

 private:
  friend internal::Access;
  explicit Context(internal::LayerSetPtr rep) : rep_(std::move(rep)) {}

  absl::StatusOr<Context> WithInput(internal::Entry& entry,
                                    internal::Input input,
                                    internal::Caller caller) const;

  internal::LayerSetPtr rep_;  // Null if it is empty.
};

// Replaces this thread's overrides with those of a context, hiding older guards
// and scopes while it lives. Guards and scopes may end in any order; ending on
// another thread is fatal, unless the scope belongs to a TaskOverrides.
//
//   knobs::ScopedContext scope(context);
class [[nodiscard]] ScopedContext {
 public:
  [[nodiscard]] explicit ScopedContext(Context context)
      : context_(std::move(context)),
        scope_(internal::Access::Rep(context_).get()) {}

 private:
  Context context_;
  internal::Scope scope_;
};

namespace internal {

template <typename Fn>
class BoundCall {
 public:
  BoundCall(Context context, Fn fn)
      : context_(std::move(context)), fn_(std::move(fn)) {}

  template <typename... Args>
  std::invoke_result_t<Fn&, Args...> operator()(Args&&... args) & {
    return Call(fn_, std::forward<Args>(args)...);
  }
  template <typename... Args,
            std::enable_if_t<
                std::conjunction_v<std::is_invocable<Fn&, Args...>,
                                   std::is_invocable<const Fn&, Args...>>,
                int> = 0>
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
    const Scope scope(Access::Rep(context_).get());
    return std::invoke(std::forward<F>(fn), std::forward<Args>(args)...);
  }

  Context context_;
  Fn fn_;
};

}  // namespace internal

// Returns a callable that runs `fn`, wherever it is called, under the overrides
// that this thread has now. The callable can be copied if `fn` can, and must
// outlive its calls. This does not follow a coroutine past its first
// suspension; TaskOverrides does.
template <typename Fn>
[[nodiscard]] auto Bind(Fn&& fn) {
  return internal::BoundCall<std::decay_t<Fn>>(Context::Current(),
                                               std::forward<Fn>(fn));
}

// The overrides of one coroutine or fiber. Whatever resumes that task does so
// in Run:
//
//   knobs::TaskOverrides task;
//   task.Run([&] { fiber = std::move(fiber).resume(); });
//
// A suspended task may be destroyed on any thread, before or after its guards
// end. A slice may also move or destroy its own TaskOverrides.
class TaskOverrides {
 public:
  // Starts from the overrides that this thread has now.
  TaskOverrides() : TaskOverrides(Context::Current()) {}
  explicit TaskOverrides(Context context)
      : task_(new internal::Task(std::move(internal::Access::Rep(context)))) {}

  // Calls `fn` as one slice of the task, on any thread, and returns its result.
  // `fn` sees the task's overrides in place of the thread's. Guards and scopes
  // that it makes belong to the task: they may live across slices, and no other
  // work sees them.
  //
  // Slices nest, and never overlap: if a slice of this task is running on
  // another thread, Run waits for it. Run is fatal after a move from `*this`.
  template <typename Fn>
  std::invoke_result_t<Fn> Run(Fn&& fn) {
    const internal::Slice slice(task_.get());
    return std::invoke(std::forward<Fn>(fn));
  }

 private:
  std::unique_ptr<internal::Task, internal::DeleteTask> task_;
};

KNOBS_INTERNAL_END_PUBLIC

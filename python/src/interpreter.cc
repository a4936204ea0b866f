#include "interpreter.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "knobs/config.h"

namespace knobs_python {
namespace {

std::atomic<bool> is_exiting{false};
std::atomic<int> calls_under_way{0};
thread_local bool is_exiting_thread = false;
const std::string* package_folder = nullptr;

// At the exit, Python ends each daemon thread that asks for the GIL, by
// unwinding its stack. That would abort in a destructor or a handler of
// exceptions. So the thread sleeps instead, as it does by itself from
// Python 3.14 on.
template <typename Work>
[[gnu::noinline]] void SleepIfEnded(Work work) {
  struct Sleeper {
    ~Sleeper() {
      while (!has_returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool has_returned = false;
  } sleeper;
  work();
  sleeper.has_returned = true;
}

void ReleaseGilDuring(const std::function<void()>& wait) {
  // PyGILState_Check is always true once a subinterpreter has been made.
  const PyThreadState* own =
      Py_IsInitialized() != 0 ? PyGILState_GetThisThreadState() : nullptr;
  if (own == nullptr || own != _PyThreadState_UncheckedGet()) return wait();
  const WithoutGil others_may_run;
  wait();
}

// A check or callback that is cut short would leave knobs' locks taken.
void BeginExit() {
  is_exiting_thread = true;
  is_exiting = true;
  const WithoutGil they_may_end;
  for (int i = 0; i < 10'000 && calls_under_way > 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void WarnOnStderr(std::string_view message) {
  std::fputs(
      absl::StrCat("knobs: warning: ", std::string(message), "\n").c_str(),
      stderr);
}

void WarnInPython(std::string_view message) {
  const bool is_given = WithGil([&] {
    Call(FromPackage("_errors", "warn"),
         nb::bytes(message.data(), message.size()));
  });
  if (!is_given) WarnOnStderr(message);
}

// A Python thread may have the GIL, and be waiting for this C++ thread. So such
// a thread leaves its warning to the main one.
void HandleWarning(std::string_view message) {
  if (is_exiting || PyGILState_GetThisThreadState() != nullptr)
    return WarnInPython(message);
  const auto later = [](void* given) {
    WarnInPython(
        *std::unique_ptr<std::string>(static_cast<std::string*>(given)));
    return 0;
  };
  auto* const copy = new std::string(message);
  if (Py_AddPendingCall(later, copy) == 0) return;
  WarnOnStderr(message);
  delete copy;
}

// No exception can pass through knobs. One that is to end the program, such as
// KeyboardInterrupt, is raised again on the main thread, as from a signal.
void RunAndReport(absl::FunctionRef<void()> work) {
  const nb::error_scope keep_the_callers;
  const nb::object result = nb::steal(Translating([&] {
    work();
    return nb::none();
  }));
  if (result.is_valid()) return;
  if (PyErr_ExceptionMatches(PyExc_Exception) != 0)
    return nb::python_error().discard_as_unraisable(
        "a function that knobs called");
  const auto raise = [](void* given) {
    std::unique_ptr<nb::python_error>(static_cast<nb::python_error*>(given))
        ->restore();
    return -1;
  };
  Py_AddPendingCall(raise, new nb::python_error());
}

// Returns null for a line of the package.
const std::shared_ptr<const std::string>& OriginOf(PyFrameObject* frame,
                                                   PyCodeObject* code) {
  struct Cached {
    PyCodeObject* code;  // This is a reference, so the address stays taken.
    int instruction;
    std::shared_ptr<const std::string> origin;
  };
  static auto* const cache = new std::array<Cached, 251>();
  const int instruction = PyFrame_GetLasti(frame);
  Cached& cached = (*cache)[(reinterpret_cast<uintptr_t>(code) +
                             static_cast<uintptr_t>(instruction)) %
                            cache->size()];
  if (cached.code == code && cached.instruction == instruction)
    return cached.origin;
  const auto file = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(
      code->co_filename, "utf-8", "backslashreplace"));
  if (!file.is_valid()) throw nb::python_error();
  Py_INCREF(code);
  Py_XDECREF(std::exchange(cached.code, nullptr));
  cached = {code, instruction,
            absl::StartsWith(file.c_str(), *package_folder)
                ? nullptr
                : std::make_shared<const std::string>(absl::StrCat(
                      file.c_str(), ":", PyFrame_GetLineNumber(frame)))};
  return cached.origin;
}

}  // namespace

void JoinInterpreter() {
  package_folder = new std::string(
      nb::cast<nb::bytes>(FromPackage("_errors", "FOLDER")).c_str());
  pthread_atfork(nullptr, nullptr, [] { calls_under_way = 0; });
  knobs::SetWaitHook(&ReleaseGilDuring);
  knobs::SetWarningHandler(&HandleWarning);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(&BeginExit));
}

WithoutGil::~WithoutGil() {
  SleepIfEnded([this] { PyEval_RestoreThread(state_); });
}

bool WithGil(absl::FunctionRef<void()> work) {
  ++calls_under_way;
  const bool may_run =
      !is_exiting || (is_exiting_thread && Py_IsInitialized() != 0);
  if (may_run) {
    SleepIfEnded([&] {
      const PyGILState_STATE state = PyGILState_Ensure();
      RunAndReport(work);
      PyGILState_Release(state);
    });
  }
  --calls_under_way;
  return may_run;
}

nb::object CallObject(nb::handle callable, nb::handle args, nb::handle kwargs) {
  PyObject* result = nullptr;
  SleepIfEnded([&] {
    result = PyObject_Call(callable.ptr(), args.ptr(), kwargs.ptr());
  });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object FromPackage(const char* module, const char* name) {
  return nb::module_::import_(absl::StrCat("knobs.", module).c_str())
      .attr(name);
}

std::shared_ptr<PyObject> Share(nb::handle object) {
  return {object.inc_ref().ptr(),
          [](PyObject* last) { WithGil([&] { Py_DECREF(last); }); }};
}

PythonLine CallingLine() {
  PythonLine line;
  auto frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  for (bool is_first = true; frame.is_valid() && line.origin == nullptr;
       is_first = false) {
    auto* const at = reinterpret_cast<PyFrameObject*>(frame.ptr());
    PyCodeObject* code = PyFrame_GetCode(at);
    Py_DECREF(code);  // The frame has it.
    if (is_first)
      line.in_generator =
          (code->co_flags & (CO_GENERATOR | CO_ASYNC_GENERATOR)) != 0;
    line.origin = OriginOf(at, code);
    if (line.origin == nullptr)
      frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(at)));
  }
  if (line.origin == nullptr)
    line.origin = std::make_shared<const std::string>("Python");
  return line;
}

}  // namespace knobs_python

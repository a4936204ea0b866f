// The rules for living with the interpreter: its lock, its exit and its frames.
//
// A call from Python keeps the GIL unless it may read files. knobs releases it,
// through SetWaitHook, whenever it waits for another thread.

#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"

namespace knobs_python {

namespace nb = nanobind;

// Installs the hooks for waits and warnings, and the handler for the exit.
void JoinInterpreter();

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

// Runs `work` with the GIL, on any thread, and reports a Python exception from
// it as unraisable. Returns false, having done nothing, once Python is exiting.
bool WithGil(absl::FunctionRef<void()> work);

// Calls Python code that may run for long. It throws nb::python_error.
nb::object CallObject(nb::handle callable, nb::handle args,
                      nb::handle kwargs = {});
template <typename... Args>
nb::object Call(nb::handle callable, Args&&... args) {
  return CallObject(callable, nb::make_tuple(std::forward<Args>(args)...));
}

// Returns a member of a module of the package, such as "_errors".
nb::object FromPackage(const char* module, const char* name);

// Returns a reference that any thread may copy and drop.
std::shared_ptr<PyObject> Share(nb::handle object);

struct PythonLine {
  std::shared_ptr<const std::string> origin;  // As in "train.py:12".
  bool in_generator = false;                  // Plain or asynchronous.
};

// Returns the nearest line outside the package. The flag is for the innermost
// frame, wherever that is.
PythonLine CallingLine();

// For a function of the C API: returns a new reference, or null with the error
// set.
template <typename Work>
PyObject* Translating(Work work) {
  try {
    return nb::object(work()).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

}  // namespace knobs_python

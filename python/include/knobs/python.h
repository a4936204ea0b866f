// For an extension module of Python that defines or reads options. It works
// with any binding library.
//
//   NB_MODULE(kernels, module) {
//     if (!knobs::JoinPython()) throw nanobind::python_error();
//   }

#pragma once

#include <Python.h>

#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// Call this as the module starts. It imports the package `knobs`, and returns
// false, with a Python exception set, if the module has a registry of its own
// or if an option has a bad variable, which Get could only abort on.
[[nodiscard]] static inline bool JoinPython() {
  PyObject* core = PyImport_ImportModule("knobs._core");
  if (core == nullptr) return false;
  PyObject* result = PyObject_CallMethod(core, "join", "N",
                                         PyLong_FromVoidPtr(&Config::Global()));
  Py_DECREF(core);
  Py_XDECREF(result);
  return result != nullptr;
}

KNOBS_INTERNAL_END_PUBLIC

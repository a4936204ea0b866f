// An extension module with an option of each kind of type, and with calls that
// keep the GIL. It uses no binding library.

#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "knobs/context.h"
#include "knobs/python.h"
#include "knobs/schema.h"

enum class Mode : uint8_t { kSafe, kFast };

struct Peer {
  std::string host = "localhost";
  absl::Duration timeout = absl::Seconds(1);
};

inline knobs::Schema<Peer> KnobsSchema(const Peer* /*unused*/) {
  return knobs::Schema<Peer>()
      .Field("host", &Peer::host, "")
      .Field("timeout", &Peer::timeout, "");
}

KNOBS_OPTION(int, probe_n, 1, "A number.", .min = 0, .in_fingerprint = true);
KNOBS_OPTION(int, probe_twice, 2 * probe_n.Get(), "Follows it.");
KNOBS_OPTION(uint64_t, probe_large, 0, "");
KNOBS_OPTION(Mode, probe_mode, Mode::kSafe, "",
             .choices = {{"safe", Mode::kSafe}, {"fast", Mode::kFast}});
KNOBS_OPTION(std::chrono::milliseconds, probe_tick,
             std::chrono::milliseconds(5), "");
KNOBS_OPTION(knobs::Bytes, probe_size, knobs::Bytes(1024), "");
KNOBS_OPTION(std::vector<Peer>, probe_peers, {}, "");
KNOBS_OPTION(int, probe_old, 0, "", .deprecated = "Use probe_n.");

static PyObject* Read(PyObject* /*module*/, PyObject* /*none*/) {
  return PyLong_FromLong(probe_n.Get());
}

static PyObject* Write(PyObject* /*module*/, PyObject* number) {
  return PyBool_FromLong(probe_n.Set(PyLong_AsLong(number)).ok() ? 1 : 0);
}

static PyObject* Fingerprint(PyObject* /*module*/, PyObject* /*none*/) {
  return PyLong_FromUnsignedLongLong(knobs::Fingerprint());
}

static PyObject* WarnOnThread(PyObject* /*module*/, PyObject* /*none*/) {
  std::thread([] { probe_old.Set(1).IgnoreError(); }).join();
  Py_RETURN_NONE;
}

// Sets probe_n for ever, on a thread that Python does not know.
static PyObject* StartWriter(PyObject* /*module*/, PyObject* /*none*/) {
  std::thread([] {
    for (int i = 0;; i = (i + 1) % 100) probe_n.Set(i).IgnoreError();
  }).detach();
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"read", &Read, METH_NOARGS, nullptr},
    {"write", &Write, METH_O, nullptr},
    {"fingerprint", &Fingerprint, METH_NOARGS, nullptr},
    {"warn_on_thread", &WarnOnThread, METH_NOARGS, nullptr},
    {"start_writer", &StartWriter, METH_NOARGS, nullptr},
    {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                 "probe",
                                 nullptr,
                                 -1,
                                 methods,
                                 nullptr,
                                 nullptr,
                                 nullptr,
                                 nullptr};

PyMODINIT_FUNC PyInit_probe() {
  return knobs::JoinPython() ? PyModule_Create(&definition) : nullptr;
}

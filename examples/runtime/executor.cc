// Runs a kernel on threads of its own, under the caller's overrides.

#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>

#include <future>
#include <vector>

#include "knobs/context.h"
#include "knobs/python.h"
#include "options.h"

// Returns the bits that each thread computed in.
static std::vector<int> Run() {
  std::vector<std::future<int>> threads(static_cast<size_t>(rt_threads.Get()));
  for (std::future<int>& thread : threads)
    thread =
        std::async(std::launch::async,
                   knobs::Bind([] { return rt_enable_x64.Get() ? 64 : 32; }));
  std::vector<int> bits;
  bits.reserve(threads.size());
  for (std::future<int>& thread : threads) bits.push_back(thread.get());
  return bits;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(executor, module) {
  if (!knobs::JoinPython()) throw nanobind::python_error();
  module.def("run", &Run, nanobind::call_guard<nanobind::gil_scoped_release>());
}

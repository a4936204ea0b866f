// Compiles kernels, and keeps each under the options that it was compiled with.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include <map>
#include <string>

#include "knobs/context.h"
#include "knobs/python.h"
#include "options.h"

KNOBS_OPTION(std::string, rt_precision, "default", "How exact a product is.",
             .choices = {"default", "highest"}, .in_fingerprint = true);

static std::string Compile(const std::string& name) {
  static auto* const cache = new std::map<std::pair<std::string, uint64_t>,
                                          std::string>;  // Under the GIL.
  const knobs::ScopedContext frozen(knobs::Context::Frozen());
  std::string& kernel = (*cache)[{name, knobs::Fingerprint()}];
  if (kernel.empty())
    kernel =
        name + (rt_enable_x64.Get() ? "_f64_" : "_f32_") + rt_precision.Get();
  return kernel;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(compiler, module) {
  if (!knobs::JoinPython()) throw nanobind::python_error();
  module.def("compile", &Compile);
}

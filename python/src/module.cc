// The module knobs._core, with the calls that concern the whole registry.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "knobs/config_saver.h"
#include "knobs/files.h"
#include "knobs/flags.h"
#include "overrides.h"

namespace knobs_python {
namespace {

using knobs::Config;

// Reading a file may wait, for example for another thread to fill a pipe.
template <typename Work>
auto ReleasingGil(Work work) {
  const WithoutGil others_may_run;
  return work();
}

void Commit(const nb::dict& values) {
  knobs::Transaction transaction;
  for (const auto [name, value] : nb::borrow<nb::dict>(values.attr("copy")())) {
    const Option& option = Option::Find(name);
    transaction.Set(option.handle, option.Encode(value), *CallingLine().origin);
  }
  Check(Config::Global().Commit(transaction));
}

nb::dict Dump() {
  const knobs::Dynamic all = Check(Config::Global().Dump());
  nb::dict values;
  for (const auto& [name, value] : *all.map())
    values[ToStr(name)] = Option::Find(ToStr(name)).Decode(value);
  return values;
}

std::vector<std::string> NamesOfChanged(const knobs::Outcome& outcome) {
  std::vector<std::string> names;
  names.reserve(outcome.changed.size());
  for (const knobs::Change& change : outcome.changed)
    names.push_back(change.name);
  return names;
}

void ParseFlags(const nb::list& words) {
  std::vector<std::string> texts;
  for (const nb::handle word : words) texts.push_back(FromStr(word));
  std::vector<const char*> argv;
  argv.reserve(texts.size());
  for (const std::string& text : texts) argv.push_back(text.c_str());
  Check(ReleasingGil([&] {
    return knobs::ParseKnownFlags(static_cast<int>(argv.size()), argv.data());
  }));
}

// For knobs::JoinPython. `registry` is the address of that module's.
void Join(uintptr_t registry) {
  if (registry != reinterpret_cast<uintptr_t>(&Config::Global())) {
    throw nb::import_error(
        "this extension has its own copy of knobs, whose options Python would "
        "not see; "
        "build it against the package that `python -m knobs --cmake-dir` "
        "names");
  }
  for (const knobs::Explanation& why : Config::Global().ExplainAll()) {
    if (!why.winner.error.empty())
      Raise(absl::InvalidArgumentError(why.winner.error));
  }
}

struct Saver {
  explicit Saver(bool defaults_only) {
    const knobs::testing::SaverOptions options = {/*keep_definitions=*/true};
    if (defaults_only) {
      scope = std::make_shared<knobs::testing::DefaultsOnly>(options);
    } else {
      scope = std::make_shared<knobs::testing::ConfigSaver>(options);
    }
  }

  std::shared_ptr<void> scope;
};

void AddRegistry(nb::module_& module) {
  module.def("commit", &Commit)
      .def("dump", &Dump)
      .def("names",
           [] {
             std::vector<std::string> names;
             for (const knobs::OptionInfo& info : Config::Global().List())
               names.push_back(info.name);
             return names;
           })
      .def("validate",
           [] {
             Check(ReleasingGil([] { return Config::Global().Validate(); }));
           })
      .def("reload_env",
           [] {
             Check(ReleasingGil([] { return Config::Global().ReloadEnv(); }));
           })
      .def("fingerprint",
           [](const std::string& tag) {
             return Check(Config::Global().ReadFingerprint(tag));
           })
      .def("load_file",
           [](const std::filesystem::path& path, bool ignore_unknown,
              const std::string& format, bool optional) {
             Check(ReleasingGil([&] {
               return knobs::LoadFile(path, {ignore_unknown, format, optional});
             }));
           })
      .def("reload_files",
           [] {
             return NamesOfChanged(Check(ReleasingGil(&knobs::ReloadFiles)));
           })
      .def("watch_files",
           [] {
             return Subscription::Of(
                 ReleasingGil([] { return knobs::WatchFiles(); }));
           })
      .def("define_preset",
           [](const std::string& name, const std::string& help,
              const knobs::KeysAndTexts& texts) {
             Check(Config::Global().DefinePreset(name, {help, texts}));
           })
      .def("apply_preset",
           [](const std::string& name) {
             Check(Config::Global().ApplyPreset(name));
           })
      .def("parse_flags", &ParseFlags)
      .def("read_flags_from_variable",
           [](const std::string& variable, const std::string& prefix,
              bool ignore_unknown) {
             Check(ReleasingGil([&] {
               return knobs::ReadFlagsFromVariableWith(
                   variable, {prefix, ignore_unknown});
             }));
           })
      .def("join", &Join);

  // These read canonical text, which cannot fail.
  module.def("seconds_and_microseconds", [](const std::string& text) {
    absl::Duration rest;
    absl::ParseDuration(text, &rest);
    const int64_t seconds = absl::IDivDuration(rest, absl::Seconds(1), &rest);
    return std::pair(seconds, absl::ToInt64Microseconds(rest));
  });
  module.def("count_of_bytes", [](const std::string& text) {
    knobs::Bytes size;
    std::string error;
    AbslParseFlag(text, &size, &error);
    return size.count();
  });

  nb::class_<Saver>(module, "Saver")
      .def(nb::init<bool>())
      .def("close", [](Saver& self) { self.scope.reset(); });
}

}  // namespace

}  // namespace knobs_python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  nanobind::set_leak_warnings(false);  // Options live for ever.
  knobs_python::JoinInterpreter();
  knobs_python::AddOptions(module);
  knobs_python::AddDefine(module);
  knobs_python::AddOverrides(module);
  knobs_python::AddRegistry(module);
}

#include "option.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "overrides.h"

namespace knobs_python {
namespace {

using knobs::Config;

struct ConfigView {};

PyObject* options_by_name = nullptr;
PyObject* options_by_attribute =
    nullptr;  // None of these is a method of Config.

// Lists the fields' types of each record, by the record's name.
void AddRecords(const knobs::OptionInfo& info, nb::list& records) {
  if (info.fields.empty()) return;
  nb::dict fields;
  for (const knobs::OptionInfo& field : info.fields) {
    fields[ToStr(field.name)] = ToStr(field.type);
    AddRecords(field, records);
  }
  records.append(nb::make_tuple(ToStr(info.type), fields));
}

nb::object FindObject(nb::handle name) {
  if (PyUnicode_Check(name.ptr()) == 0) {
    PyErr_SetString(PyExc_TypeError, "the name of an option is a str");
    throw nb::python_error();
  }
  if (PyObject* known = PyDict_GetItem(options_by_name, name.ptr()))
    return nb::borrow(known);
  const knobs::AnyOption handle = Check(Config::Global().Find(FromStr(name)));
  const knobs::OptionInfo info = handle.Info();
  nb::list records;
  AddRecords(info, records);
  const nb::object made =
      nb::cast(Option{handle, Call(FromPackage("_values", "codec_for"),
                                   ToStr(info.type), records)});
  // Another thread may have made one meanwhile.
  nb::object option = nb::borrow(
      PyDict_SetDefault(options_by_name, ToStr(info.name).ptr(), made.ptr()));
  nb::borrow<nb::dict>(options_by_name)[name] = option;
  return option;
}

nb::object ReadValue(PyObject* self) {
  const Option& option = *nb::inst_ptr<Option>(self);
  const absl::StatusOr<knobs::Dynamic> value = option.handle.Get();
  if (!value.ok()) Raise(value.status());
  return option.Decode(*value);
}

// These three are slots of their types, which is faster than a bound function.
PyObject* GetValue(PyObject* self, void* /*unused*/) {
  return Translating([&] {
    if (!nb::inst_ready(self))
      throw std::runtime_error("get an Option from knobs.option");
    return ReadValue(self);
  });
}

PyObject* CallOption(PyObject* self, PyObject* args, PyObject* kwargs) {
  if (PyTuple_GET_SIZE(args) != 1 || kwargs != nullptr || !nb::inst_ready(self))
    return PyErr_Format(
        PyExc_TypeError,
        "call an option with one value, as in `with option(True):`");
  return Translating([&] {
    return NewOverride(*nb::inst_ptr<Option>(self), PyTuple_GET_ITEM(args, 0));
  });
}

PyObject* GetConfigAttribute(PyObject* self, PyObject* name) {
  if (PyObject* option = PyDict_GetItem(options_by_attribute, name))
    return Translating([&] { return ReadValue(option); });
  PyObject* member = PyObject_GenericGetAttr(self, name);
  if (member != nullptr || PyErr_ExceptionMatches(PyExc_AttributeError) == 0)
    return member;
  PyErr_Clear();
  return Translating([&] {
    const nb::object option = FindObject(name);
    nb::borrow<nb::dict>(options_by_attribute)[nb::handle(name)] = option;
    return ReadValue(option.ptr());
  });
}

void Set(const Option& option, nb::handle value) {
  Check(option.handle.Set(option.Encode(value), *CallingLine().origin));
}

Subscription OnChange(const Option& option, const nb::callable& callback) {
  return Subscription::Of(option.handle.OnChange(
      [&option, shared = Share(callback),
       is_secret = option.handle.Info().secret](const knobs::Dynamic& value) {
        WithGil([&] {
          if (!is_secret) return void(Call(shared.get(), option.Decode(value)));
          Call(FromPackage("_errors", "call_with_secret"),
               nb::handle(shared.get()), option.Decode(value),
               ToStr(option.handle.name()));
        });
      }));
}

nb::dict InfoOf(const Option& option) {
  const knobs::OptionInfo info = option.handle.Info();
  nb::dict fields;
  fields["type"] = ToStr(info.type);
  fields["help"] = ToStr(info.help);
  fields["default"] = ToStr(info.default_value);
  fields["limits"] = ToStr(info.limits);
  fields["choices"] = info.choices;
  fields["aliases"] = info.aliases;
  fields["secret"] = info.secret;
  fields["has_flag"] = info.has_flag;
  return fields;
}

}  // namespace

Option& Option::Find(nb::handle name) {
  return *nb::inst_ptr<Option>(FindObject(name));
}

void AddOptions(nb::module_& module) {
  using nb::literals::operator""_a;
  options_by_name = PyDict_New();
  options_by_attribute = PyDict_New();

  nb::class_<Subscription>(
      module, "Subscription",
      "Keeps a callback or a watcher in force until it is closed.")
      .def("close", &Subscription::Close)
      .def("__enter__", [](nb::handle self) { return self; })
      .def("__exit__",
           [](Subscription& self, const nb::args& /*error*/) { self.Close(); });

  static std::array<PyGetSetDef, 2> properties = {
      {{"value", &GetValue, nullptr, "The value on this thread.", nullptr},
       {}}};
  const std::array<PyType_Slot, 3> option_slots = {
      {{Py_tp_getset, properties.data()},
       {Py_tp_call, reinterpret_cast<void*>(&CallOption)},
       {}}};
  nb::class_<Option>(
      module, "Option",
      "One option. Call it with a value for a `with` block or a decorator.",
      nb::type_slots(option_slots.data()), nb::is_generic(), nb::is_final())
      .def_prop_ro("name",
                   [](const Option& self) { return ToStr(self.handle.name()); })
      .def_prop_ro("global_value",
                   [](const Option& self) {
                     return self.Decode(Check(self.handle.GetGlobal()));
                   })
      .def("set", &Set, "value"_a.none())
      .def(
          "set_default",
          [](const Option& self, nb::handle value) {
            Check(self.handle.SetDefault(self.Encode(value),
                                         *CallingLine().origin));
          },
          "value"_a.none())
      .def("reset", [](const Option& self) { Check(self.handle.Reset()); })
      .def("explain",
           [](const Option& self) {
             return ToStr(self.handle.Explain().ToString());
           })
      .def("on_change", &OnChange, "callback"_a)
      .def("_info", &InfoOf)
      .def("_codec", [](const Option& self) { return self.codec; })
      .def("__repr__",
           [](const Option& self) {
             return nb::str("knobs.option({!r})")
                 .format(ToStr(self.handle.name()));
           })
      .def("__reduce__",
           [](const Option& self) {
             return nb::make_tuple(FromPackage("_options", "option"),
                                   nb::make_tuple(ToStr(self.handle.name())));
           })
      .def("__bool__", [](const Option& /*self*/) -> bool {
        throw nb::type_error("an option is not a bool; test its .value");
      });

  const std::array<PyType_Slot, 2> config_slots = {
      {{Py_tp_getattro, reinterpret_cast<void*>(&GetConfigAttribute)}, {}}};
  nb::class_<ConfigView>(
      module, "Config", "Every option's value on this thread, as an attribute.",
      nb::type_slots(config_slots.data()))
      .def(nb::init<>())
      .def(
          "update",
          [](const ConfigView& /*self*/, nb::handle name, nb::handle value) {
            Set(Option::Find(name), value);
          },
          "name"_a, "value"_a.none())
      .def(
          "__setattr__",
          [](const ConfigView& /*self*/, nb::handle /*name*/,
             nb::handle /*value*/) {
            throw nb::attribute_error(
                "change an option with config.update(name, value)");
          },
          "name"_a, "value"_a.none());
  module.def("find", &FindObject);
}

}  // namespace knobs_python

#include "overrides.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "knobs/context.h"

namespace knobs_python {
namespace {

using knobs::Context;

// A call of Task.run, during which the overrides are the task's.
struct Slice {
  const knobs::TaskOverrides* task;
  const PyObject* loop;  // The event loop that was running at its start.
};
thread_local Slice current_slice = {nullptr, nullptr};

// Returns None unless asyncio is running on this thread.
nb::object RunningLoop() {
  static PyObject* get_loop = nullptr;
  static PyObject* const name = PyUnicode_InternFromString("_asyncio");
  if (get_loop == nullptr) {
    PyObject* module = PyDict_GetItem(PyImport_GetModuleDict(), name);
    if (module == nullptr) return nb::none();
    get_loop =
        nb::getattr(module, "_get_running_loop", nb::handle()).release().ptr();
    if (get_loop == nullptr) return nb::none();
  }
  return nb::steal(PyObject_CallNoArgs(get_loop));
}

// One `with` block. The GIL guards all of these.
class Block {
 public:
  Block(const Option& option, knobs::Dynamic&& value, PythonLine&& line)
      : option_(option), value_(std::move(value)), line_(std::move(line)) {}

  Block CopyForCaller() const {
    PythonLine line = CallingLine();
    line.origin = line_.origin;
    return {option_, knobs::Dynamic(value_), std::move(line)};
  }

  // `self` is the object of this block, and stays alive until Exit.
  void Enter(PyObject* self) {
    if (self_.is_valid()) {
      throw std::runtime_error(
          std::string(option_.handle.name()) +
          ": this override is in use; call the option again for another");
    }
    self_ = nb::borrow(self);
    absl::Cleanup if_refused = [this] { self_.reset(); };
    knobs::AnyOverride guard =
        Check(option_.handle.Override(value_, *line_.origin));
    const Slice& slice = current_slice;
    owner_ =
        slice.task != nullptr ? static_cast<const void*>(slice.task) : &slice;
    if (const nb::object loop = RunningLoop();
        !loop.is_none() && loop.ptr() != slice.loop) {
      in_loop_ =
          Call(FromPackage("_asyncio_tasks", "enter"), guard.Repeat(), loop);
      guard = {};
      owner_ = nb::object(in_loop_.attr("task")).ptr();
    }
    std::move(if_refused).Cancel();
    guard_ = std::move(guard);
    serial_ = ++last_serial_;
    if (line_.in_generator) in_generators_->push_back(this);
  }

  // This also ends the blocks on this option that a suspended generator opened
  // inside this one, so the option has its earlier value again.
  void Exit() {
    const nb::object alive = std::move(self_);
    if (!alive.is_valid()) return;
    // End may run Python code, so that comes after each use of the list.
    std::vector<std::pair<Block*, nb::object>> inner;
    for (size_t i = in_generators_->size(); i-- > 0;) {
      Block* other = (*in_generators_)[i];
      if (other->serial_ < serial_) break;
      if (other == this) {
        in_generators_->erase(in_generators_->begin() +
                              static_cast<std::ptrdiff_t>(i));
      } else if (!line_.in_generator && &other->option_ == &option_ &&
                 other->owner_ == owner_) {
        inner.emplace_back(other, other->self_);
      }
    }
    End();
    for (const auto& [other, its_object] : inner) other->End();
  }

 private:
  void End() {
    guard_ = {};
    if (const nb::object block = std::move(in_loop_); block.is_valid())
      Call(block.attr("end"));
  }

  static inline uint64_t last_serial_ = 0;
  static inline auto* const in_generators_ =
      new std::vector<Block*>;  // Oldest first.

  const Option& option_;
  knobs::Dynamic value_;
  PythonLine line_;

  // These are for while it is open. In an event loop, `in_loop_` has the guard.
  knobs::AnyOverride guard_;
  nb::object in_loop_;
  nb::object self_;
  const void* owner_ = nullptr;  // The thread or task. It is only compared.
  uint64_t serial_ = 0;
};

// This type is made by hand, because a bound class takes longer to allocate
// than all the rest of a `with`.
struct OverrideObject {
  PyObject base;
  Block block;
};
PyTypeObject* override_type = nullptr;

Block& BlockOf(PyObject* self) {
  return reinterpret_cast<OverrideObject*>(self)->block;
}

template <typename... Args>
nb::object Wrap(Args&&... args) {
  OverrideObject* object = PyObject_New(OverrideObject, override_type);
  if (object == nullptr) throw nb::python_error();
  new (&object->block) Block(std::forward<Args>(args)...);
  return nb::steal(&object->base);
}

void DeleteOverride(PyObject* self) {
  BlockOf(self).~Block();
  PyObject_Free(self);
  Py_DECREF(override_type);
}

PyObject* EnterOverride(PyObject* self, PyObject* /*unused*/) {
  return Translating([&] {
    BlockOf(self).Enter(self);
    return nb::none();
  });
}

PyObject* ExitOverride(PyObject* self, PyObject* const* /*error*/,
                       Py_ssize_t /*count*/) {
  return Translating([&] {
    BlockOf(self).Exit();
    return nb::none();
  });
}

PyObject* CopyOverride(PyObject* self, PyObject* /*unused*/) {
  return Translating([&] { return Wrap(BlockOf(self).CopyForCaller()); });
}

PyObject* Decorate(PyObject* self, PyObject* args, PyObject* kwargs) {
  return Translating([&] {
    return CallObject(FromPackage("_binding", "decorate"),
                      nb::make_tuple(nb::handle(self)) + nb::handle(args),
                      kwargs);
  });
}

void AddOverrideType(nb::module_& module) {
  static std::array<PyMethodDef, 4> methods = {
      {{"__enter__", &EnterOverride, METH_NOARGS, nullptr},
       {"__exit__",
        reinterpret_cast<PyCFunction>(
            reinterpret_cast<void (*)()>(&ExitOverride)),
        METH_FASTCALL, nullptr},
       {"_copy", &CopyOverride, METH_NOARGS, nullptr},
       {}}};
  std::array<PyType_Slot, 4> slots = {
      {{Py_tp_dealloc, reinterpret_cast<void*>(&DeleteOverride)},
       {Py_tp_call, reinterpret_cast<void*>(&Decorate)},
       {Py_tp_methods, methods.data()},
       {}}};
  PyType_Spec spec = {"knobs._core.Override", sizeof(OverrideObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION |
                          Py_TPFLAGS_IMMUTABLETYPE,
                      slots.data()};
  PyObject* type = PyType_FromSpec(&spec);
  if (type == nullptr) throw nb::python_error();
  override_type = reinterpret_cast<PyTypeObject*>(type);
  module.attr("Override") = nb::handle(type);
}

nb::object RunSlice(knobs::TaskOverrides& task, nb::handle function,
                    const nb::args& args, const nb::kwargs& kwargs) {
  const nb::object loop = RunningLoop();
  struct Restorer {
    ~Restorer() { current_slice = outer; }
    Slice outer;
  } const restorer = {std::exchange(current_slice, {&task, loop.ptr()})};
  return task.Run([&] { return CallObject(function, args, kwargs); });
}

Context WithValues(Context context, const nb::dict& values) {
  for (const auto [name, value] : nb::borrow<nb::dict>(values.attr("copy")())) {
    const Option& option = Option::Find(name);
    context = Check(context.With(option.handle, option.Encode(value),
                                 *CallingLine().origin));
  }
  return context;
}

Context Frozen(const std::optional<std::string>& tag) {
  // This raises for a bad variable, or a tag that no option has.
  Check(knobs::Config::Global().ReadFingerprint(tag.value_or("")));
  return tag ? Context::Frozen(*tag) : Context::Frozen();
}

}  // namespace

nb::object NewOverride(const Option& option, nb::handle value) {
  return Wrap(option, option.Encode(value), CallingLine());
}

void AddOverrides(nb::module_& module) {
  using nb::literals::operator""_a;
  AddOverrideType(module);
  nb::class_<knobs::AnyOverride>(module, "Guard")
      .def("end", &knobs::AnyOverride::End)
      .def("repeat", &knobs::AnyOverride::Repeat);
  nb::class_<knobs::TaskOverrides>(module, "Task")
      .def(nb::init<Context>())
      .def("run", &RunSlice);

  module.def("is_in_slice", [] {
    return current_slice.task != nullptr &&
           RunningLoop().ptr() == current_slice.loop;
  });

  nb::class_<Context>(module, "Context",
                      "An immutable set of overrides, which can be pickled.")
      .def(nb::init<>())
      .def_static("current", &Context::Current)
      .def_static("frozen", &Frozen, "tag"_a = nb::none())
      .def_static(
          "from_json",
          [](const std::string& json) {
            return Check(Context::FromJson(json, {}, *CallingLine().origin));
          },
          "json"_a)
      .def("to_json", [](const Context& self) { return Check(self.ToJson()); })
      .def("with_values", &WithValues, "values"_a)
      .def("overrides",
           [](const Context& self) {
             nb::dict values;
             for (const auto& [name, value] : self.Overrides())
               values[ToStr(name)] = Option::Find(ToStr(name)).Decode(value);
             return values;
           })
      .def("run",
           [](nb::handle self, nb::handle function, const nb::args& args,
              const nb::kwargs& kwargs) {
             return Call(FromPackage("_binding", "run"), self, function, args,
                         kwargs);
           })
      .def("__repr__",
           [](const Context& self) {
             return ToStr("<knobs.Context " + self.ToString() + ">");
           })
      .def("__reduce__", [](const Context& self) {
        return nb::make_tuple(FromPackage("_binding", "context_from_json"),
                              nb::make_tuple(Check(self.ToJson())));
      });
  module.attr("Context").attr("__hash__") =
      nb::none();  // The key is fingerprint().
}

}  // namespace knobs_python

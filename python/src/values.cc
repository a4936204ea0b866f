#include "values.h"

#include "absl/strings/str_cat.h"

namespace knobs_python {
namespace {

using knobs::Dynamic;

constexpr int kDeepest =
    32;  // As in a config file. It also ends a list that holds itself.

nb::object Steal(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

[[noreturn]] void Refuse(std::string_view option, std::string_view why) {
  Raise(absl::InvalidArgumentError(
      absl::StrCat(std::string(option), ": ", std::string(why))));
}

Dynamic IntegerFrom(nb::handle value, std::string_view option) {
  int64_t number = 0;
  if (nb::try_cast(value, number, /*convert=*/false)) return number;
  uint64_t large = 0;
  if (nb::try_cast(value, large, /*convert=*/false)) return large;
  Refuse(option, "the integer does not fit in 64 bits");
}

// Python's own error would hold the text, which may be a secret.
std::string StringFrom(nb::handle text, std::string_view option) {
  try {
    return FromStr(text);
  } catch (const nb::python_error& /*error*/) {
    Refuse(option, "the text has a lone surrogate, which UTF-8 cannot hold");
  }
}

Dynamic Convert(nb::handle value, std::string_view option, int depth) {
  PyObject* object = value.ptr();
  if (PyBool_Check(object)) return object == Py_True;
  if (PyLong_CheckExact(object)) return IntegerFrom(value, option);
  if (PyUnicode_CheckExact(object)) return StringFrom(value, option);
  if (PyFloat_CheckExact(object)) return PyFloat_AS_DOUBLE(object);
  if (value.is_none()) return nullptr;
  if (depth == kDeepest)
    Refuse(option,
           absl::StrCat("it is nested deeper than ", kDeepest, " levels"));
  // The loops are over copies, since converting an item may run Python code.
  if (PyList_CheckExact(object)) {
    Dynamic::List items;
    for (const nb::handle item : Steal(PyList_AsTuple(object)))
      items.push_back(Convert(item, option, depth + 1));
    return items;
  }
  if (PyDict_CheckExact(object)) {
    Dynamic::Map items;
    for (const auto [key, item] :
         nb::borrow<nb::dict>(Steal(PyDict_Copy(object)))) {
      if (!PyUnicode_Check(key.ptr()))
        Refuse(option, "the keys of a dict must be strings");
      items.emplace(StringFrom(key, option), Convert(item, option, depth + 1));
    }
    return items;
  }
  return Convert(Call(FromPackage("_values", "plain"), value, ToStr(option)),
                 option, depth);
}

}  // namespace

nb::str ToStr(std::string_view text) {
  return nb::borrow<nb::str>(Steal(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape")));
}

std::string FromStr(nb::handle text) {
  const nb::object bytes =
      Steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  return {PyBytes_AS_STRING(bytes.ptr()),
          static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
}

nb::object ToPython(const Dynamic& value) {
  if (const auto truth = value.As<bool>())
    return nb::borrow(*truth ? Py_True : Py_False);
  if (const auto number = value.As<int64_t>()) return nb::int_(*number);
  if (const auto number = value.As<uint64_t>()) return nb::int_(*number);
  if (const auto number = value.As<double>()) return nb::float_(*number);
  if (const auto text = value.As<std::string>()) return ToStr(*text);
  if (const Dynamic::List* items = value.list()) {
    nb::list list;
    for (const Dynamic& item : *items) list.append(ToPython(item));
    return std::move(list);
  }
  if (value.map() == nullptr) return nb::none();
  nb::dict dict;
  for (const auto& [key, item] : *value.map())
    dict[ToStr(key)] = ToPython(item);
  return std::move(dict);
}

Dynamic FromPython(nb::handle value, std::string_view option) {
  return Convert(value, option, 0);
}

void Raise(const absl::Status& error) {
  const char* name =
      absl::IsNotFound(error) ? "NotFoundError"
      : absl::IsInvalidArgument(error) || absl::IsOutOfRange(error)
          ? "BadValueError"
          : "Error";
  const nb::object type = FromPackage("_errors", name);
  PyErr_SetObject(type.ptr(), ToStr(std::string(error.message())).ptr());
  throw nb::python_error();
}

}  // namespace knobs_python

// Defines an option whose type Python names at run time.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "knobs/schema.h"
#include "option.h"

namespace knobs_python {
namespace {

using knobs::Dynamic;

// `spec` has the arguments of knobs.define, with their values encoded.
struct Definition {
  std::string name;
  nb::dict spec;
};

template <typename T>
struct Holder {
  T value{};
};

// A schema does the checking and converting, and its errors name the option.
template <typename T>
T TypedValue(const Definition& definition, const char* field) {
  knobs::FieldSpec<T> spec;
  spec.secret = nb::cast<bool>(definition.spec["secret"]);
  const Dynamic value = FromPython(definition.spec[field], definition.name);
  return Check(knobs::Schema<Holder<T>>()
                   .Field(definition.name, &Holder<T>::value, "", spec)
                   .Parse(Dynamic::Map{{definition.name, value}}))
      .value;
}

// `check` returns None, or why it refuses the value.
absl::Status RunCheck(PyObject* check, const Dynamic& value) {
  absl::Status status =
      absl::CancelledError("its check in Python was cut short");
  WithGil([&] {
    // A finalizer that used knobs would do so inside the commit.
    const bool was_collecting = PyGC_Disable() != 0;
    const absl::Cleanup collect_again = [&] {
      if (was_collecting) PyGC_Enable();
    };
    const nb::object why = Call(check, ToPython(value));
    status = why.is_none() ? absl::OkStatus()
                           : absl::InvalidArgumentError(FromStr(why));
  });
  return status;
}

template <typename T, typename Item>
void DefineAs(const Definition& definition) {
  const nb::dict& given = definition.spec;
  knobs::Spec<T> spec;
  if constexpr (std::is_same_v<Item, std::string>) {
    for (const nb::handle choice : given["choices"])
      spec.choices.push_back(FromStr(choice));
  } else if constexpr (!std::is_same_v<Item, bool> &&
                       !std::is_same_v<Item, Dynamic>) {
    if (!given["min"].is_none()) spec.min = TypedValue<Item>(definition, "min");
    if (!given["max"].is_none()) spec.max = TypedValue<Item>(definition, "max");
  }
  if (!given["check"].is_none())
    spec.check = [check = Share(given["check"])](const T& value) {
      return RunCheck(check.get(), value);
    };
  const auto take = [&](const char* name, auto& field) {
    if (!nb::try_cast(given[name], field))
      Raise(absl::InvalidArgumentError(definition.name + ": `" + name +
                                       "` is of the wrong type"));
  };
  std::string help;
  take("help", help);
  take("env", spec.env);
  take("in_fingerprint", spec.in_fingerprint);
  take("secret", spec.secret);
  take("aliases", spec.aliases);
  take("deprecated", spec.deprecated);
  take("repeatable", spec.repeatable);
  take("group", spec.group);
  take("tags", spec.tags);
  take("hidden", spec.hidden);
  take("required", spec.required);
  take("merge", spec.merge);
  spec.mutability =
      static_cast<knobs::Mutability>(nb::cast<uint8_t>(given["mutability"]));

  // The option keeps this text for ever. Line 0 says that it has the line
  // already.
  static auto* const origins =
      new std::vector<std::shared_ptr<const std::string>>;
  const char* origin = origins->emplace_back(CallingLine().origin)->c_str();
  Check(knobs::Config::Global().Define<T>(definition.name,
                                          TypedValue<T>(definition, "default"),
                                          help, spec, {origin, 0}));
}

template <typename Item>
void DefineOf(const std::string& container, const Definition& definition) {
  if (container == "optional")
    return DefineAs<std::optional<Item>, Item>(definition);
  if (container == "list") return DefineAs<std::vector<Item>, Item>(definition);
  if (container == "map") return DefineAs<knobs::Map<Item>, Item>(definition);
  DefineAs<Item, Item>(definition);
}

void Define(const nb::str& name, const std::string& container,
            const std::string& item, const nb::dict& spec) {
  const Definition definition = {FromStr(name), spec};
  if (item == "bool") return DefineOf<bool>(container, definition);
  if (item == "int64") return DefineOf<int64_t>(container, definition);
  if (item == "double") return DefineOf<double>(container, definition);
  if (item == "string") return DefineOf<std::string>(container, definition);
  if (item == "duration")
    return DefineOf<absl::Duration>(container, definition);
  DefineAs<Dynamic, Dynamic>(definition);
}

}  // namespace

void AddDefine(nb::module_& module) { module.def("define", &Define); }

}  // namespace knobs_python

#include "knobs/internal/fields.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/text.h"
#include "value/dynamic.h"
#include "value/format.h"
#include "value/item.h"
#include "value/validator.h"

KNOBS_INTERNAL_BEGIN

void Fields::Add(Field field) {
  const Domain domain = {field.type, field.name, &field.limits};
  absl::Status status = CheckChoices(domain);
  status.Update(CompleteBounds(domain, field.limits));
  const auto place = absl::c_find_if(
      list_, [&](const auto& other) { return other->name >= field.name; });
  if (place != list_.end() && (*place)->name == field.name)
    status = AlreadyExists("the schema has this field twice");
  error_.Update(About(Cat("field ", QuoteName(field.name)), status));
  if (status.ok())
    list_.insert(place, std::make_shared<Field>(std::move(field)));
}

size_t Fields::Find(std::string_view key) const {
  auto found = absl::c_lower_bound(
      list_, key, [](auto& field, auto name) { return field->name < name; });
  if (found == list_.end() || (*found)->name != key) {
    found = absl::c_find_if(list_, [&](const auto& field) {
      return KeyMatches(key, field->name) ||
             KeyMatches(field->name, NameOfKey(key));
    });
  }
  return static_cast<size_t>(found - list_.begin());
}

bool Fields::IsSection(std::string_view key) const {
  return absl::c_any_of(list_, [&](const auto& field) {
    const std::string name = NameOfKey(field->name);
    return absl::c_any_of(SectionsOf(name), [&](std::string_view section) {
      return KeyMatches(key, section);
    });
  });
}

absl::Status Fields::Parse(const Value& map, void* object) const {
  if (!error_.ok()) return error_;
  if (map.kind != Kind::kMap) return WrongKind("expected a map", map);
  Faults faults;
  const std::optional<Value> valid =
      Validator(Input::Of(map), faults).VisitRecord({}, *this, map);
  if (!valid) return BadValue("", faults, [](int /*line*/) { return ""; });
  DecodeRecord(*this, *valid, object);
  return absl::OkStatus();
}

std::string Fields::Help() const {
  std::string help;
  for (const std::string& line : FieldLines(Describe())) help += line + "\n";
  return help;
}

Value EncodeRecord(const Fields& fields, const void* object) {
  Value record = Value::Map();
  for (const auto& field : fields.list())
    record.Append(field->get(object), field->name);
  return record;
}

void DecodeRecord(const Fields& fields, const Value& valid, void* object) {
  ItemReader items(valid);
  for (const auto& field : fields.list()) field->set(*items.Next(), object);
}

Value FieldsFromDynamic(const Fields& fields, const Dynamic& dynamic) {
  if (dynamic.map() == nullptr) return EncodeDynamic(dynamic);
  Value map = Value::Map();
  for (const auto& [key, item] : *dynamic.map()) {
    const size_t index = fields.Find(key);
    map.Append(index < fields.list().size()
                   ? FromDynamic(*fields.list()[index]->type, item)
                   : EncodeDynamic(item),
               key);
  }
  return map;
}

std::vector<std::string> FieldLines(const std::vector<OptionInfo>& fields) {
  std::vector<std::string> lines;
  for (const OptionInfo& field : fields) {
    const std::string name = Printable(field.name);
    std::string fallback = field.type == "string" && !field.secret
                               ? Quote(field.default_value)
                               : Printable(field.default_value);
    if (fallback.empty()) fallback = "empty";
    lines.push_back(Cat(name, " (", field.type,
                        field.limits.empty() ? "" : ", ", field.limits, "; ",
                        field.required ? "required" : "default " + fallback,
                        "): ", ProseOnOneLine(field.help)));
    for (const std::string& line : FieldLines(field.fields))
      lines.push_back(Cat(name, ".", line));
  }
  return lines;
}

KNOBS_INTERNAL_END

// A Schema with the type of its struct erased.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "knobs/info.h"
#include "knobs/internal/limits.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

struct Field {
  std::string name;
  std::string help;
  const Type* type;
  std::function<Value(const void* object)> get;
  std::function<void(const Value& valid, void* object)> set;
  Limits limits{};
  bool secret = false;
};

class Fields {
 public:
  using List = std::vector<std::shared_ptr<const Field>>;
  using MakeDefaults = std::shared_ptr<const void> (*)();

  explicit Fields(MakeDefaults make) : make_defaults(make) {}

  void Add(Field field);

  const List& list() const { return list_; }  // In the order of name.

  // Returns the index of the field that a key names, or else the list's size.
  size_t Find(std::string_view key) const;

  // True if a field's name continues `key`, as pool_size does "pool".
  bool IsSection(std::string_view key) const;

  // Tells why the first invalid field was left out.
  const absl::Status& error() const { return error_; }

  // These are the members of Schema that need no template.
  absl::Status Parse(const Value& map, void* object) const;
  std::vector<OptionInfo> Describe() const;
  std::string Help() const;

  MakeDefaults make_defaults;  // Returns a new struct.
  bool ignore_unknown = false;

 private:
  List list_;
  absl::Status error_;
};

// Reads a Dynamic as the value of a record that has these fields.
Value FieldsFromDynamic(const Fields& fields, const Dynamic& dynamic);

KNOBS_INTERNAL_END

// A Schema with the type of its struct erased.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

struct Field {
  std::string name;
  std::string help;
  Value default_value;
  std::function<void(const Value& value, void* object)> assign;
  const Type* type;
  Metadata spec{};
};

using NamedInputs = std::vector<std::pair<std::string_view, Input>>;

class Fields {
 public:
  void Add(Field field);
  absl::Status Assign(const NamedInputs& inputs, void* object) const;
  std::string Help() const;

 private:
  std::map<std::string_view, std::shared_ptr<const Field>> by_name_;
  absl::Status error_;  // Why the first invalid field was left out.
};

KNOBS_INTERNAL_END

// A schema with the type of its struct erased.

#ifndef KNOBS_INTERNAL_FIELDS_H_
#define KNOBS_INTERNAL_FIELDS_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/limits.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

struct Field {
  std::string name;
  std::string help;
  Domain domain;
  Value default_value;
  std::function<void(const Value& value, void* object)> assign;
};

struct Argument {
  std::string_view name;
  const Value* value;  // Null: parse `text`.
  std::string_view text;
};

class Fields {
 public:
  void Add(Field field);
  absl::Status Assign(const std::vector<Argument>& arguments,
                      void* object) const;
  std::string Help() const;

 private:
  std::map<std::string_view, std::shared_ptr<const Field>> by_name_;
  absl::Status fault_;  // Of the first invalid field.
};

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_FIELDS_H_

#include "knobs/internal/value.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

Value::Value() noexcept = default;

Value::Value(Kind scalar_kind, uint64_t scalar_bits,
             const ItemType* enum_type) noexcept
    : kind(scalar_kind), bits(scalar_bits), type(enum_type) {}

Value::Value(std::string_view string) : kind(Kind::kString), text(string) {}

Value::Value(const ItemType& custom_type, const void* object_to_copy)
    : kind(Kind::kCustom),
      type(&custom_type),
      object(custom_type.copy(object_to_copy), custom_type.destroy) {}

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value Value::List() { return {Kind::kList, 0}; }

void Value::Append(Value item) { items.push_back(std::move(item)); }

KNOBS_INTERNAL_END

// Erased types and values, and the domain of values that an option, or a field
// of a schema, may take.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "knobs/internal/codec.h"
#include "value/spec.h"

KNOBS_INTERNAL_BEGIN

// Returns a name such as "int32", "duration" or "optional<list<string>>".
std::string TypeName(const ItemType& type);
std::string TypeName(const Type& type);

// These compare names, because each shared library has its own copy of a Type.
bool SameType(const ItemType& a, const ItemType& b);
bool SameType(const Type& a, const Type& b);

// True if another source file may have a different type of the same name.
bool IsInAnonymousNamespace(const ItemType& type);

inline bool IsScalar(const Type& type) { return type.create == nullptr; }
inline bool IsList(const Type& type) {
  return type.container == Container::kList;
}
inline bool HasItems(const Type& type) {
  return type.container != Container::kNone;
}
inline bool IsRecord(const Type& type) {
  return !HasItems(type) && type.item->kind == Kind::kRecord;
}
inline bool IsDynamic(const Type& type) {
  return !HasItems(type) && type.item->kind == Kind::kDynamic;
}
// True if a map in a file is the type's value, and not more keys.
inline bool TakesMap(const Type& type) {
  return type.container == Container::kMap || IsRecord(type) || IsDynamic(type);
}
inline bool IsQuantity(const ItemType* type) {
  return type != nullptr && type->measure != Measure::kNothing;
}
inline bool IsInteger(Kind kind) {
  return kind == Kind::kSigned || kind == Kind::kUnsigned;
}
inline bool IsString(const Type& type) {
  return type.item->kind == Kind::kString && !HasItems(type) && !type.optional;
}
inline bool IsBool(const Type& type) {
  return IsScalar(type) && type.item->kind == Kind::kBool;
}

// Returns a list or a map, whichever the type holds, with no items.
inline Value NoItems(const Type& type) {
  return IsList(type) ? Value::List() : Value::Map();
}

// Calls `visit` once for each record that a value of the type may hold.
void ForEachRecord(const Type& type,
                   absl::FunctionRef<void(const Fields&)> visit);

bool HasSecretField(const Type& type);

// The levels of lists and maps that a file may have, with its top-level map. So
// that a dump loads, an option's value may have one fewer.
inline constexpr size_t kMaxDepth = 32;

// The range of an integer type, or of a quantity that counts in one.
int64_t LowestOf(const ItemType& type);
uint64_t HighestOf(const ItemType& type);

// Compares two valid values of one type. NaN equals NaN, 0 does not equal -0,
// and classes are compared by their text.
bool SameValue(const Value& a, const Value& b);

// These two are for scalar types.
Word ToWord(const Type& type, const Value& value);
Value ToValue(const Type& type, Word word);

struct Field;

// A domain borrows all of its parts.
struct Domain {
  // Returns the domain of what a list, map, record or Dynamic holds at `key`.
  // For a key that names no field, it is that of a Dynamic.
  Domain Inside(std::string_view key) const;
  Domain Inside(const Field& field) const;

  const Type* type = nullptr;
  std::string_view name{};  // What errors call the option or field.
  const Limits* limits = &NoLimits();

  // A class's default. Its parser starts from a copy of this, as in Abseil.
  const void* default_object = nullptr;

  bool secret = false;
  bool secret_bounds = false;  // The bounds may be made from a secret.
  bool has_limits = true;      // If false, bounds and checks do not count.

  // A record's default, if it has one. It gives the fields that are left out.
  const Value* default_record = nullptr;

  const Metadata* spec = &NoSpec();  // An option's. A field has none.
};

// Gives the values of the fields that are left out of one record.
class FieldDefaults {
 public:
  FieldDefaults(const Domain& record, const Fields& fields)
      : record_(record), fields_(fields) {}

  Value Of(const Field& field);

  // Returns the field's domain with its default, which it keeps in `storage`.
  Domain DomainOf(const Field& field, Value& storage);

 private:
  const Domain& record_;
  const Fields& fields_;
  std::shared_ptr<const void> new_struct_;
};

struct JsonText {
  absl::StatusOr<Value> (*read)(std::string_view text);
  std::string (*write)(const Domain& domain, const Value& valid);
};

// The type of a Dynamic, without the text that needs a JSON parser.
KNOBS_INTERNAL_EXPORTED extern const Type kAnyType;

KNOBS_INTERNAL_END

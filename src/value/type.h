// Erased types and values, and the domain of values that an option, or a field
// of a schema, may take.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "knobs/internal/codec.h"
#include "knobs/spec.h"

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
inline bool IsQuantity(const ItemType* type) {
  return type != nullptr && type->measure != Measure::kNothing;
}
inline bool IsInteger(Kind kind) {
  return kind == Kind::kSigned || kind == Kind::kUnsigned;
}
inline bool IsBool(const Type& type) {
  return IsScalar(type) && type.item->kind == Kind::kBool;
}

// Returns a list or a map, whichever the type holds, with no items.
inline Value NoItems(const Type& type) {
  return IsList(type) ? Value::List() : Value::Map();
}

// The range of an integer type, or of a quantity that counts in one.
int64_t LowestOf(const ItemType& type);
uint64_t HighestOf(const ItemType& type);

// Compares two valid values of one type. NaN equals NaN, 0 does not equal -0,
// and classes are compared by their text.
bool SameValue(const Value& a, const Value& b);

// These two are for scalar types.
Word ToWord(const Type& type, const Value& value);
Value ToValue(const Type& type, Word word);

// The spec of an option that has none.
const Metadata& NoSpec();

// A domain borrows all of its parts.
struct Domain {
  // Returns the first choice with this value of an enum, or null.
  const Choice* FindChoice(Word bits) const {
    for (const Choice& choice : spec->choices) {
      if (choice.bits == bits) return &choice;
    }
    return nullptr;
  }

  const Type* type = nullptr;
  std::string_view name{};  // What errors call the option or field.
  const Metadata* spec = &NoSpec();

  // A class's default. Its parser starts from a copy of this, as in Abseil.
  const void* default_object = nullptr;

  bool secret = false;
  bool secret_bounds = false;  // The bounds may be made from a secret.
};

KNOBS_INTERNAL_END

// Naming and comparing erased types and values.

#ifndef KNOBS_SRC_VALUE_TYPE_H_
#define KNOBS_SRC_VALUE_TYPE_H_

#include <cstdint>
#include <string>

#include "knobs/internal/codec.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

// As in "int32", "duration", "optional<list<string>>".
std::string TypeName(const ItemType& type);
std::string TypeName(const Type& type);

bool SameType(const ItemType& a, const ItemType& b);
bool SameType(const Type& a, const Type& b);

inline bool IsScalar(const Type& type) { return type.create == nullptr; }
inline bool IsBool(const Type& type) {
  return IsScalar(type) && type.item->kind == Kind::kBool;
}

// The range of an integer type.
int64_t LowestOf(const ItemType& type);
uint64_t HighestOf(const ItemType& type);

// For conformed values of one type. NaN equals NaN, 0 does not equal -0, and
// classes are compared by their text.
bool SameValue(const Value& a, const Value& b);

// For scalar types.
Word ToWord(const Type& type, const Value& value);
Value ToValue(const Type& type, Word word);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_VALUE_TYPE_H_

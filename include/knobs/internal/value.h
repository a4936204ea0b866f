// Values and types with the C++ type erased. All of the compiled library works
// on these; codec.h converts to and from them.

#ifndef KNOBS_INTERNAL_VALUE_H_
#define KNOBS_INTERNAL_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace knobs::internal {

enum class Kind : uint8_t {
  kNull,
  kBool,
  kSigned,
  kUnsigned,
  kFloat,
  kString,
  kEnum,
  kCustom,
  kList,
};

// A type that is neither a list nor an optional.
struct ItemType {
  Kind kind = Kind::kNull;
  size_t size = 0;

  // Holds the name of an enum or class. Names tell types apart where addresses
  // cannot: across shared libraries and without RTTI.
  const char* signature = nullptr;

  // The user's AbslParseFlag and AbslUnparseFlag, if any. An enum's `object`
  // is its `Value::bits`.
  bool (*parse)(std::string_view text, void* object,
                std::string* error) = nullptr;
  std::string (*unparse)(const void* object) = nullptr;

  // Classes only. `copy(nullptr)` default-constructs.
  void* (*copy)(const void* object) = nullptr;
  void (*destroy)(const void* object) = nullptr;
  bool (*less_equal)(const void* a, const void* b) = nullptr;
};

struct Value {
  // Out of line, so that a file of options does not compile them again.
  Value() noexcept;
  Value(Kind scalar_kind, uint64_t scalar_bits,
        const ItemType* enum_type = nullptr) noexcept;
  explicit Value(std::string_view string);
  Value(const ItemType& custom_type, const void* object_to_copy);
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  static Value List();
  void Append(Value item);

  Kind kind = Kind::kNull;
  uint64_t bits = 0;               // Sign-extended; a double's for kFloat.
  const ItemType* type = nullptr;  // kEnum and kCustom.
  std::string text;  // kString; kCustom once conformed; a file's kFloat.
  std::shared_ptr<const void> object;  // kCustom.
  std::vector<Value> items;            // kList.
};

// The type of an option: an item, perhaps in a list, perhaps optional.
struct Type {
  const ItemType* item = nullptr;
  bool list = false;
  bool optional = false;

  // Build and free the C++ object. Null for a scalar, which fits in a word.
  const void* (*create)(const Value& value) = nullptr;
  void (*destroy)(const void* object) = nullptr;
};

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_VALUE_H_

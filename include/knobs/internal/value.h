// Values and types with the C++ type erased. All of the compiled library works
// on these; codec.h converts to and from them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// A value in 64 bits: a scalar itself, or else the address of its Layer.
using Word = uint64_t;

class Fields;
struct Layer;
using LayerPtr = std::shared_ptr<const Layer>;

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
  kMap,
  // Only an ItemType has these two. A record's value is a map of its fields.
  kRecord,
  kDynamic,
  kFlaw,  // Stands for what no option can take. Its text says why.
};

enum class Mark : uint8_t {
  kNone,
  kText,  // A string that is value text, as a flag's is.
  // How a file wrote a scalar.
  kBare,     // With no quotes, so its type is the option's. A null is no text.
  kFolded,   // The same, and YAML has put spaces for its line breaks.
  kLiteral,  // In single quotes, so it is not expanded.
  // A list or map that edits the value beneath it, and the items of such a
  // list.
  kEdit,
  kAdded,
  kRemoved,
  kWhole,  // A map that replaces the value beneath it, and could have edited
           // it.
};

// What a number measures, if it is a quantity.
enum class Measure : uint8_t { kNothing, kBytes, kTime };

// A type that is neither a container nor an optional.
struct ItemType {
  Kind kind = Kind::kNull;
  size_t size = 0;

  Measure measure = Measure::kNothing;
  int64_t tick = 0;  // For kTime, the nanoseconds that a count of 1 stands for.

  // Contains the name of an enum, class or record. Names tell types apart where
  // addresses cannot: across shared libraries and without RTTI.
  const char* signature = nullptr;

  // The user's AbslParseFlag and AbslUnparseFlag, if any. For an enum, `object`
  // points at a Word.
  bool (*parse)(std::string_view text, void* object,
                std::string* error) = nullptr;
  std::string (*unparse)(const void* object) = nullptr;

  // For a class that only holds text: a number or bool may stand for its text.
  bool is_bare_text = false;

  // Only a class has these. `copy(nullptr)` default-constructs.
  void* (*copy)(const void* object) = nullptr;
  void (*destroy)(const void* object) = nullptr;
  bool (*less_equal)(const void* a, const void* b) = nullptr;

  const Fields& (*fields)() = nullptr;  // Only a record has this.
};

struct Value {
  // These are out of line, so that each file of options does not compile them.
  Value() noexcept;
  Value(Kind scalar_kind, uint64_t scalar_bits,
        const ItemType* scalar_type = nullptr) noexcept;
  explicit Value(std::string_view string);
  Value(const ItemType& custom_type, const void* object_to_copy);
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  static Value Text(std::string_view text);
  static Value Flaw(std::string_view why);
  static Value List();
  static Value Map();

  // Adds an item to a list, or with its key to a map.
  void Append(const Value& item, std::string_view key = {});
  void Append(Value&& item, std::string_view key = {});

  bool has_items() const { return kind == Kind::kList || kind == Kind::kMap; }

  // Returns null unless the value is a kCustom.
  const void* class_object() const;

  Kind kind = Kind::kNull;
  Mark mark = Mark::kNone;
  // Where a file has the value or its key, until it is validated.
  int line = 0;
  // A sign-extended scalar, a double's bits, or a number of items.
  uint64_t bits = 0;
  const ItemType* type = nullptr;  // For kEnum, kCustom and a quantity.

  // For kString, for kCustom once converted, and for a number or bool as a file
  // wrote it. A list or map packs its items here, at a few bytes for a small
  // number, and ItemReader unpacks them. A valid map is in the order of its
  // keys.
  std::string text;

  // A kCustom's object. A list or map has here its items' objects, and the
  // items that have items of their own.
  std::shared_ptr<const void> object;
};

//   for (ItemReader items(list); const Value* item = items.Next();) ...
class ItemReader {
 public:
  // A value that is no list or map has no items. `list` must outlive the
  // reader.
  explicit ItemReader(const Value& list);

  // Returns null at the end. The item is valid until the next call.
  const Value* Next();

  // The last item's key. It is empty in a list.
  std::string_view key() const { return key_; }

  // The place before the next item, to which Seek returns.
  struct Place {
    std::string_view packed;
    const std::shared_ptr<const void>* next_object;
  };
  Place place() const { return at_; }
  void Seek(Place place) { at_ = place; }

 private:
  bool has_keys_;
  std::string_view key_;
  Place at_;
  Value item_;
};

struct Tally;

// What a source gave: text to parse, or a value to convert. It borrows either.
struct Input {
  static Input Text(std::string_view given) { return {nullptr, given}; }
  static Input Of(const Value& given) { return {&given, {}}; }

  const Value* value;  // Null for text.
  std::string_view text;
  bool strings_are_text = false;  // As in a file, a string may be value text.
  bool may_edit = false;          // For an option with `.merge`.
  Tally* tally = nullptr;         // Shared by the values of one source.
};

enum class Container : uint8_t { kNone, kList, kMap };

// Reads and writes the text of nested values. Only a nested type refers to
// this, so a program that has none links no JSON parser for it. It is a
// function because the address of a DLL's variable is no constant.
struct JsonText;
const JsonText& GetJsonText();

// The type of an option, a field or an element: an item, or a container of
// elements. Either may be optional.
struct Type {
  const ItemType* item = nullptr;  // The one inside all of the containers.
  Container container = Container::kNone;
  bool optional = false;

  // These build and free the C++ object. They are null for a scalar.
  const void* (*create)(const Value& value) = nullptr;
  void (*destroy)(const void* object) = nullptr;

  const Type* element = nullptr;        // For a container.
  const JsonText& (*json)() = nullptr;  // For a nested type.
};

KNOBS_INTERNAL_END

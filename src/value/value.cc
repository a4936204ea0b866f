#include "knobs/internal/value.h"

#include <vector>

#include "absl/base/casts.h"
#include "absl/numeric/bits.h"

KNOBS_INTERNAL_BEGIN
namespace {

// An item's first byte is its kind, with this bit if its type follows.
constexpr unsigned kHasType = 0x40;

// A packed number is a count of bytes and then those bytes, highest first.
void Pack(uint64_t number, std::string& packed) {
  int count = (71 - absl::countl_zero(number)) / 8;
  packed += static_cast<char>(count);
  while (count-- > 0) packed += static_cast<char>(number >> (8 * count));
}

void PackText(std::string_view text, std::string& packed) {
  Pack(text.size(), packed);
  packed += text;
}

std::string_view Take(size_t count, std::string_view& packed) {
  const std::string_view taken = packed.substr(0, count);
  packed.remove_prefix(count);
  return taken;
}

uint64_t Unpack(std::string_view& packed) {
  uint64_t number = 0;
  for (const char byte : Take(static_cast<size_t>(Take(1, packed)[0]), packed))
    number = number << 8U | static_cast<uint8_t>(byte);
  return number;
}

// Append changes these in place, so no two values share them.
using Objects = std::vector<std::shared_ptr<const void>>;
Objects* ObjectsOf(const Value& list) {
  if (!list.has_items()) return nullptr;
  return static_cast<Objects*>(const_cast<void*>(list.object.get()));
}

}  // namespace

Value::Value() noexcept = default;

Value::Value(Kind scalar_kind, uint64_t scalar_bits,
             const ItemType* scalar_type) noexcept
    : kind(scalar_kind), bits(scalar_bits), type(scalar_type) {}

Value::Value(std::string_view string) : kind(Kind::kString), text(string) {}

Value::Value(const ItemType& custom_type, const void* object_to_copy)
    : kind(Kind::kCustom),
      type(&custom_type),
      object(custom_type.copy(object_to_copy), custom_type.destroy) {}

Value::Value(const Value& other)
    : kind(other.kind),
      bits(other.bits),
      type(other.type),
      text(other.text),
      object(other.object) {
  if (const Objects* objects = ObjectsOf(other))
    object = std::make_shared<Objects>(*objects);
}

Value& Value::operator=(const Value& other) { return *this = Value(other); }

Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value Value::List() { return {Kind::kList, 0}; }

Value Value::Map() { return {Kind::kMap, 0}; }

const void* Value::class_object() const {
  return kind == Kind::kCustom ? object.get() : nullptr;
}

void Value::Append(const Value& item, std::string_view key) {
  if (kind == Kind::kMap) PackText(key, text);
  text += static_cast<char>(static_cast<unsigned>(item.kind) |
                            (item.type != nullptr ? kHasType : 0));
  Pack(item.bits, text);
  if (item.type != nullptr) Pack(absl::bit_cast<uintptr_t>(item.type), text);
  // No option takes a list of lists, so the inner items are not needed.
  PackText(item.has_items() ? std::string_view() : item.text, text);
  if (item.kind == Kind::kCustom) {
    if (object == nullptr) object = std::make_shared<Objects>();
    ObjectsOf(*this)->push_back(item.object);
  }
  ++bits;
}

ItemReader::ItemReader(const Value& list)
    : has_keys_(list.kind == Kind::kMap),
      packed_(list.has_items() ? list.text : std::string_view()),
      next_object_(ObjectsOf(list) ? ObjectsOf(list)->data() : nullptr) {}

const Value* ItemReader::Next() {
  if (packed_.empty()) return nullptr;
  if (has_keys_) key_ = Take(Unpack(packed_), packed_);
  const auto first = static_cast<uint8_t>(Take(1, packed_)[0]);
  item_.kind = static_cast<Kind>(first & ~kHasType);
  item_.bits = Unpack(packed_);
  item_.type = absl::bit_cast<const ItemType*>(
      static_cast<uintptr_t>((first & kHasType) != 0 ? Unpack(packed_) : 0));
  item_.text = Take(Unpack(packed_), packed_);
  item_.object = item_.kind == Kind::kCustom ? *next_object_++ : nullptr;
  return &item_;
}

KNOBS_INTERNAL_END

#include "knobs/internal/value.h"

#include <array>
#include <utility>
#include <vector>

#include "absl/base/casts.h"
#include "absl/numeric/bits.h"

KNOBS_INTERNAL_BEGIN
namespace {

// An item's first byte is its kind, with this bit if its mark, line and type
// follow.
constexpr unsigned kHasDetails = 0x40;

// Gathers the few bytes before an item's text, so that they are appended at
// once.
class Header {
 public:
  void AddByte(unsigned byte) { bytes_[size_++] = static_cast<char>(byte); }

  // A packed number is a count of bytes and then those bytes, highest first.
  void AddNumber(uint64_t number) {
    auto count = static_cast<unsigned>(71 - absl::countl_zero(number)) / 8;
    AddByte(count);
    while (count-- > 0) AddByte(static_cast<uint8_t>(number >> (8 * count)));
  }

  void AppendWith(std::string_view text, std::string& packed) {
    AddNumber(text.size());
    packed.append(bytes_.data(), size_).append(text);
  }

 private:
  std::array<char, 40> bytes_{};
  size_t size_ = 0;
};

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

void AddObject(std::shared_ptr<const void> object, Value& list) {
  if (list.object == nullptr) list.object = std::make_shared<Objects>();
  ObjectsOf(list)->push_back(std::move(object));
}

// Such an item is kept whole, so that reading it copies nothing.
bool IsKeptWhole(const Value& item) {
  return item.has_items() && item.bits > 0;
}

// Stands in a packed list for an item that is kept whole.
constexpr char kNextObject = 0x3f;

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
      mark(other.mark),
      line(other.line),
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

Value Value::Text(std::string_view text) {
  Value value(text);
  value.mark = Mark::kText;
  return value;
}

Value Value::Flaw(std::string_view why) {
  Value value(why);
  value.kind = Kind::kFlaw;
  return value;
}

Value Value::List() { return {Kind::kList, 0}; }

Value Value::Map() { return {Kind::kMap, 0}; }

const void* Value::class_object() const {
  return kind == Kind::kCustom ? object.get() : nullptr;
}

void Value::Append(const Value& item, std::string_view key) {
  if (IsKeptWhole(item)) return Append(Value(item), key);
  if (kind == Kind::kMap) Header().AppendWith(key, text);
  const bool has_details =
      item.mark != Mark::kNone || item.line != 0 || item.type != nullptr;
  Header header;
  header.AddByte(static_cast<unsigned>(item.kind) |
                 (has_details ? kHasDetails : 0));
  if (has_details) {
    header.AddByte(static_cast<unsigned>(item.mark));
    header.AddNumber(static_cast<uint64_t>(item.line));
    header.AddNumber(absl::bit_cast<uintptr_t>(item.type));
  }
  header.AddNumber(item.bits);
  header.AppendWith(item.text, text);
  if (item.kind == Kind::kCustom) AddObject(item.object, *this);
  ++bits;
}

void Value::Append(Value&& item, std::string_view key) {
  if (!IsKeptWhole(item)) return Append(std::as_const(item), key);
  if (kind == Kind::kMap) Header().AppendWith(key, text);
  text += kNextObject;
  AddObject(std::make_shared<const Value>(std::move(item)), *this);
  ++bits;
}

ItemReader::ItemReader(const Value& list)
    : has_keys_(list.kind == Kind::kMap),
      at_{list.has_items() ? list.text : std::string_view(),
          ObjectsOf(list) ? ObjectsOf(list)->data() : nullptr} {}

KNOBS_INTERNAL_FLATTEN const Value* ItemReader::Next() {
  auto& [packed, next_object] = at_;
  if (packed.empty()) return nullptr;
  if (has_keys_) key_ = Take(Unpack(packed), packed);
  const auto first = static_cast<uint8_t>(Take(1, packed)[0]);
  if (first == kNextObject)
    return static_cast<const Value*>(next_object++->get());
  const bool has_details = (first & kHasDetails) != 0;
  item_.kind = static_cast<Kind>(first & ~kHasDetails);
  item_.mark = static_cast<Mark>(has_details ? Take(1, packed)[0] : 0);
  item_.line = static_cast<int>(has_details ? Unpack(packed) : 0);
  item_.type = absl::bit_cast<const ItemType*>(
      static_cast<uintptr_t>(has_details ? Unpack(packed) : 0));
  item_.bits = Unpack(packed);
  item_.text = Take(Unpack(packed), packed);
  item_.object = item_.kind == Kind::kCustom ? *next_object++ : nullptr;
  return &item_;
}

KNOBS_INTERNAL_END

#include "value/type.h"

#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr const char* kAnonymousInGcc = "{anonymous}::";
constexpr const char* kAnonymousInClang = "(anonymous namespace)::";

// A signature ends in "T = name]" under both g++ and clang. The two write
// anonymous and inline namespaces differently, so those are left out.
std::string DeclaredName(const ItemType& type) {
  std::string_view name = type.signature;
  constexpr std::string_view kMarker = "T = ";
  name.remove_prefix(name.find(kMarker) + kMarker.size());
  name.remove_suffix(1);
  return absl::StrReplaceAll(
      ToAbsl(name),
      {{kAnonymousInGcc, ""},
       {kAnonymousInClang, ""},
       {Cat("knobs::v", KNOBS_VERSION / 10000, "_", KNOBS_VERSION / 100 % 100),
        "knobs"}});
}

bool IsFloat32(const Type& type) {
  return type.item->kind == Kind::kFloat && type.item->size == sizeof(float);
}

}  // namespace

std::string TypeName(const ItemType& type) {
  switch (type.kind) {
    case Kind::kBool:
      return "bool";
    case Kind::kSigned:
      return Cat("int", type.size * 8);
    case Kind::kUnsigned:
      return Cat("uint", type.size * 8);
    case Kind::kFloat:
      return type.size == sizeof(float) ? "float" : "double";
    case Kind::kString:
      return "string";
    default:
      return DeclaredName(type);
  }
}

std::string TypeName(const Type& type) {
  std::string name = TypeName(*type.item);
  if (IsList(type)) name = Cat("list<", name, ">");
  return type.optional ? Cat("optional<", name, ">") : name;
}

bool SameType(const ItemType& a, const ItemType& b) {
  return a.kind == b.kind && a.size == b.size &&
         (a.signature == b.signature || DeclaredName(a) == DeclaredName(b));
}

bool SameType(const Type& a, const Type& b) {
  return a.container == b.container && a.optional == b.optional &&
         SameType(*a.item, *b.item);
}

bool IsInAnonymousNamespace(const ItemType& type) {
  return type.signature != nullptr &&
         (absl::StrContains(type.signature, kAnonymousInGcc) ||
          absl::StrContains(type.signature, kAnonymousInClang));
}

int64_t LowestOf(const ItemType& type) {
  if (type.kind == Kind::kUnsigned) return 0;
  return type.size == sizeof(int32_t) ? INT32_MIN : INT64_MIN;
}

uint64_t HighestOf(const ItemType& type) {
  const uint64_t all = type.size == sizeof(int32_t) ? UINT32_MAX : UINT64_MAX;
  return type.kind == Kind::kUnsigned ? all : all / 2;
}

bool SameValue(const Value& a, const Value& b) {
  return a.kind == b.kind && a.bits == b.bits && a.text == b.text;
}

Word ToWord(const Type& type, const Value& value) {
  return IsFloat32(type) ? ToWord(Decode<float>(value)) : value.bits;
}

Value ToValue(const Type& type, Word word) {
  if (IsFloat32(type)) return Encode(FromWord<float>(word));
  return {type.item->kind, word, type.item};
}

KNOBS_INTERNAL_END

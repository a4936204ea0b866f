#include "value/type.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/base/log_severity.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "knobs/internal/fields.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr const char* kAnonymousInGcc = "{anonymous}::";
constexpr const char* kAnonymousInClang = "(anonymous namespace)::";
constexpr const char* kAnonymousInMsvc = "`anonymous namespace'::";

// A signature ends in "T = name]" under g++ and clang, and in
// "Signature<enum name>(void)" under MSVC. Each writes anonymous and inline
// namespaces its own way, so those are left out.
std::string DeclaredName(const ItemType& type) {
  std::string_view name = type.signature;
  const bool is_msvc = !EndsWith(name, "]");
  const std::string_view before = is_msvc ? "Signature<" : "T = ";
  name.remove_prefix(name.find(before) + before.size());
  name = name.substr(0, name.rfind(is_msvc ? '>' : ']'));
  for (const char* word : {"enum ", "class ", "struct "})
    ConsumePrefix(name, word);
  return absl::StrReplaceAll(
      ToAbsl(name),
      {{kAnonymousInGcc, ""},
       {kAnonymousInClang, ""},
       {kAnonymousInMsvc, ""},
       {Cat("knobs::v", KNOBS_VERSION / 10000, "_", KNOBS_VERSION / 100 % 100),
        "knobs"}});
}

bool IsFloat32(const Type& type) {
  return type.item->kind == Kind::kFloat && type.item->size == sizeof(float);
}

// Returns a name such as "milliseconds" or "double seconds".
std::string ChronoName(const ItemType& type) {
  const absl::Duration tick = absl::Nanoseconds(type.tick);
  std::string name = Cat("multiples of ", absl::FormatDuration(tick));
  for (const auto& [unit, plural] :
       {std::pair(absl::Nanoseconds(1), "nanoseconds"),
        {absl::Microseconds(1), "microseconds"},
        {absl::Milliseconds(1), "milliseconds"},
        {absl::Seconds(1), "seconds"},
        {absl::Minutes(1), "minutes"},
        {absl::Hours(1), "hours"}}) {
    if (unit == tick) name = plural;
  }
  const std::string count = TypeName(ItemType{type.kind, type.size});
  return count == "int64" ? name : Cat(count, " ", name);
}

}  // namespace

std::string TypeName(const ItemType& type) {
  if (type.measure == Measure::kBytes) return "bytes";
  if (type.measure == Measure::kTime) return ChronoName(type);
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
    case Kind::kDynamic:
      return "dynamic";
    default:
      return DeclaredName(type);
  }
}

std::string TypeName(const Type& type) {
  const std::string name = HasItems(type) ? Cat(IsList(type) ? "list<" : "map<",
                                                TypeName(*type.element), ">")
                                          : TypeName(*type.item);
  return type.optional ? Cat("optional<", name, ">") : name;
}

bool SameType(const ItemType& a, const ItemType& b) {
  return a.kind == b.kind && a.size == b.size && a.measure == b.measure &&
         a.tick == b.tick &&
         (a.signature == b.signature || DeclaredName(a) == DeclaredName(b));
}

bool SameType(const Type& a, const Type& b) {
  return a.container == b.container && a.optional == b.optional &&
         (HasItems(a) ? SameType(*a.element, *b.element)
                      : SameType(*a.item, *b.item));
}

bool IsInAnonymousNamespace(const ItemType& type) {
  return type.signature != nullptr &&
         (absl::StrContains(type.signature, kAnonymousInGcc) ||
          absl::StrContains(type.signature, kAnonymousInClang) ||
          absl::StrContains(type.signature, kAnonymousInMsvc));
}

int64_t LowestOf(const ItemType& type) {
  if (type.kind == Kind::kUnsigned || type.measure == Measure::kBytes) return 0;
  return -static_cast<int64_t>(HighestOf(type)) - (type.tick > kSecond ? 0 : 1);
}

uint64_t HighestOf(const ItemType& type) {
  const uint64_t highest =
      UINT64_MAX >> (64 - 8 * type.size + (type.kind == Kind::kSigned ? 1 : 0));
  if (type.measure != Measure::kTime) return highest;
  // The text of a duration is absl::Duration's, which ends at 2^63 seconds.
  return std::min(highest, static_cast<uint64_t>(
                               INT64_MAX / ((type.tick - 1) / kSecond + 1)));
}

bool SameValue(const Value& a, const Value& b) {
  if (a.kind != b.kind || a.bits != b.bits || a.text != b.text) return false;
  if (!a.has_items() || a.object == nullptr) return true;
  ItemReader others(b);
  for (ItemReader items(a); const Value* item = items.Next();) {
    const Value* other = others.Next();
    if (item != other && !SameValue(*item, *other)) return false;
  }
  return true;
}

void ForEachRecord(const Type& type,
                   absl::FunctionRef<void(const Fields&)> visit) {
  if (type.item->kind != Kind::kRecord) return;
  std::vector<const Fields*> found = {&type.item->fields()};
  for (size_t i = 0; i < found.size(); ++i) {
    visit(*found[i]);
    for (const auto& field : found[i]->list()) {
      const ItemType& item = *field->type->item;
      if (item.fields && !absl::c_linear_search(found, &item.fields()))
        found.push_back(&item.fields());
    }
  }
}

bool HasSecretField(const Type& type) {
  bool found = false;
  ForEachRecord(type, [&](const Fields& fields) {
    for (const auto& field : fields.list()) found |= field->secret;
  });
  return found;
}

constexpr ItemType kAnyItem = {Kind::kDynamic};
const Type kAnyType = {&kAnyItem};

Domain Domain::Inside(std::string_view key) const {
  Domain inner = *this;
  if (HasItems(*type)) inner.type = type->element;
  if (!IsRecord(*type)) return inner;
  const Fields& fields = type->item->fields();
  const size_t index = fields.Find(key);
  if (index < fields.list().size()) return Inside(*fields.list()[index]);
  inner.type = &kAnyType;
  return inner;
}

Domain Domain::Inside(const Field& field) const {
  return {field.type, name,      &field.limits, nullptr, secret || field.secret,
          false,      has_limits};
}

Value FieldDefaults::Of(const Field& field) {
  if (record_.default_record != nullptr) {
    for (ItemReader items(*record_.default_record);
         const Value* item = items.Next();) {
      if (items.key() == field.name) return *item;
    }
  }
  if (new_struct_ == nullptr) new_struct_ = fields_.make_defaults();
  return field.get(new_struct_.get());
}

Domain FieldDefaults::DomainOf(const Field& field, Value& storage) {
  Domain domain = record_.Inside(field);
  if (field.type->item->kind != Kind::kCustom && !IsRecord(*field.type))
    return domain;
  storage = Of(field);
  domain.default_object = storage.class_object();
  if (IsRecord(*field.type) && storage.has_items())
    domain.default_record = &storage;
  return domain;
}

Word ToWord(const Type& type, const Value& value) {
  return IsFloat32(type) ? ToWord(Decode<float>(value)) : value.bits;
}

Value ToValue(const Type& type, Word word) {
  if (IsFloat32(type)) return Encode(FromWord<float>(word));
  return {type.item->kind, word, type.item};
}

bool ParseLogSeverity(std::string_view text, void* word, std::string* error) {
  const auto found = [word](auto severity) {
    *static_cast<Word*>(word) = static_cast<Word>(severity);
    return true;
  };
  const std::string lower = Lower(Trim(text));
#if !defined(ABSL_LTS_RELEASE_VERSION) || ABSL_LTS_RELEASE_VERSION >= 20240116
  if (lower == "dfatal" || lower == "klogdebugfatal") {
    return found(absl::kLogDebugFatal);
  }
#endif
  std::string_view name = lower;
  ConsumePrefix(name, "k");
  for (const absl::LogSeverity severity : absl::LogSeverities()) {
    if (SameIgnoringCase(name, absl::LogSeverityName(severity))) {
      return found(severity);
    }
  }
  int number = 0;
  if (StartsWith(name, "0x") ? absl::SimpleHexAtoi(ToAbsl(name), &number)
                             : absl::SimpleAtoi(ToAbsl(name), &number)) {
    return found(number);
  }
  *error = "write info, warning, error, fatal or an integer";
  return false;
}

std::string UnparseLogSeverity(const void* word) {
  const auto number = static_cast<int>(*static_cast<const Word*>(word));
  const auto severity = static_cast<absl::LogSeverity>(number);
  return severity == absl::NormalizeLogSeverity(severity)
             ? absl::LogSeverityName(severity)
             : Cat(number);
}

KNOBS_INTERNAL_END

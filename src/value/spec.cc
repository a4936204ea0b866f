#include "value/spec.h"

#include <string>
#include <utility>
#include <vector>

KNOBS_INTERNAL_BEGIN
namespace {

template <typename Own, typename View>
bool IsSameField(const Own& own, const View& view) {
  return own == view;
}
bool IsSameField(const std::vector<std::string>& own, const StringsView& view) {
  if (own.size() != view.size()) return false;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i] != view[i]) return false;
  }
  return true;
}

template <typename Own, typename View>
void CopyField(const View& view, Own& own) {
  own = view;
}
void CopyField(const StringsView& view, std::vector<std::string>& own) {
  own.resize(view.size());
  for (size_t i = 0; i < own.size(); ++i) own[i] = view[i];
}

void SetBound(AnyBound& bound, const AnyBoundView& view) {
  bound.kind = view.kind;
  bound.bits = view.bits;
  if (view.value != nullptr) bound = AnyBound::Of(*view.value);
}

}  // namespace

AnyBound AnyBound::Of(const Value& given) {
  if (given.type == nullptr) return {given.kind, given.bits};
  return {given.kind, given.bits, std::make_shared<const Value>(given)};
}

Value AnyBound::operator*() const { return value ? *value : Value(kind, bits); }

void SetLimits(Limits& limits, const AnyBoundView& min, const AnyBoundView& max,
               AnyCheck* check, size_t choices_to_come) {
  SetBound(limits.min, min);
  SetBound(limits.max, max);
  if (check != nullptr)
    limits.check = std::make_shared<const AnyCheck>(std::move(*check));
  limits.choices.reserve(choices_to_come);
}

void AddChoice(Limits& limits, std::string_view name, Word bits) {
  limits.choices.push_back({std::string(name), bits});
}

const Limits& NoLimits() {
  static const Limits* const none = new Limits;
  return *none;
}

const Metadata& NoSpec() {
  static const Metadata* const none = new Metadata;
  return *none;
}

KNOBS_INTERNAL_FLATTEN bool HasPlainFields(const Metadata& spec,
                                           const PlainView& fields) {
  bool has = true;
  ForEachPlainField(spec, fields,
                    [&](const char* /*name*/, auto& own, auto& view) {
                      has = has && IsSameField(own, view);
                    });
  return has;
}

void CopyPlainFields(const PlainView& fields, Metadata& spec) {
  ForEachPlainField(fields, spec,
                    [](const char* /*name*/, auto& view, auto& own) {
                      CopyField(view, own);
                    });
}

KNOBS_INTERNAL_END

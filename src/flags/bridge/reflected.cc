#include "flags/bridge/reflected.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "absl/flags/internal/private_handle_accessor.h"
#include "absl/flags/marshalling.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

template <typename T>
constexpr Reflected Reflect() {
  return {&kType<T>, &abseil::FlagOps<T>,
          [](const Value& value, void* out) { new (out) T(Decode<T>(value)); },
          [](const void* object) {
            return Encode(*static_cast<const T*>(object));
          }};
}

template <typename... T>
constexpr auto ReflectEach() {
  return std::array{Reflect<T>()..., Reflect<std::optional<T>>()...,
                    Reflect<std::vector<std::string>>()};
}

constexpr auto kReflected =
    ReflectEach<bool, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t,
                float, double, std::string, absl::Duration, Bytes>();

}  // namespace

const Reflected* FindReflected(const Type& type) {
  // Addresses are quicker to compare, but a library may have its own copy.
  for (const Reflected& reflected : kReflected) {
    if (reflected.type == &type) return &reflected;
  }
  for (const Reflected& reflected : kReflected) {
    if (SameType(*reflected.type, type)) return &reflected;
  }
  return nullptr;
}

const Reflected* FindReflected(const absl::CommandLineFlag& flag) {
  const auto id = abseil::PrivateHandleAccessor::TypeId(flag);
  for (const Reflected& reflected : kReflected) {
    if (abseil::FastTypeId(reflected.ops) == id) return &reflected;
  }
  return nullptr;
}

KNOBS_INTERNAL_END

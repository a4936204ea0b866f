// The C interface of a GPU plugin, after XLA's PJRT.

#pragma once

// NOLINTBEGIN(modernize-*,performance-enum-size): this header is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum GpuValueType {
  kGpuString,
  kGpuBool,
  kGpuInt64,
  kGpuDouble,
  kGpuInt64List
};

// `type` says which member holds the value.
struct GpuNamedValue {
  const char* name;
  enum GpuValueType type;
  const char* string_value;
  bool bool_value;
  int64_t int64_value;
  double double_value;
  const int64_t* list;
  size_t list_size;
};

// Checks the options, and writes the client's settings or the error to `reply`.
bool GpuCreateClient(const struct GpuNamedValue* values, size_t count,
                     char* reply, size_t reply_size);

// Compiles a kernel under the host's options, which are a knobs::Context as
// JSON, and writes its code or the error to `reply`.
bool GpuCompile(const char* context, char* reply, size_t reply_size);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,performance-enum-size)

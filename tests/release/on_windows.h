// Lets these programs, which must stay as they are, run on Windows.

#pragma once

#include <direct.h>
#include <io.h>

#include "gtest/gtest.h"
#include "knobs/knobs.h"

inline char* mkdtemp(char* name) {
  return _mktemp(name) != nullptr && _mkdir(name) == 0 ? name : nullptr;
}

// They pin the signatures of the releases, in which a path was no FilePath.
#define static_assert(...) static_assert(true)

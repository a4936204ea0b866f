// Shared libraries, which may be unloaded while knobs points into them.

#pragma once

#include <string>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Stops the shared library that holds `address` from ever being unloaded.
//
// Unless StaysLoaded is true already, this takes the loader's lock. Another
// thread may hold that lock and be waiting for this one. It also fails silently
// on a library that is being unloaded. So call it only to define an option, or
// as a library is loaded.
void KeepLoaded(const void* address);

// Returns the path of the shared library that holds `address`, or "the
// program".
std::string LibraryOf(const void* address);

// True if `address` is in the program, in knobs or in a library that KeepLoaded
// has kept. This takes no lock.
bool StaysLoaded(const void* address);

KNOBS_INTERNAL_END

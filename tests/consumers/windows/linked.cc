#include "options.h"

DLL_EXPORT void ReadInLinked(std::string* out) { *out = ReadHere(); }

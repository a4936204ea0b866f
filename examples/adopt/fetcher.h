// A library that knows nothing of knobs.

#pragma once

#include <string>

// Says how `url` would be fetched.
std::string PlanFetch(const std::string& url);

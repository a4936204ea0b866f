// The program and both of its DLLs have these options.

#pragma once

#include <string>

#include "knobs/option.h"

KNOBS_OPTION(int, win_n, 1, "Help.");
KNOBS_OPTION(std::string, win_text, "default", "Help.");

static std::string ReadHere() {
  return std::to_string(win_n.Get()) + " " + *win_text.View();
}

#define DLL_EXPORT extern "C" __declspec(dllexport)

// All of knobs but coroutine.h, etcd.h and the test kit. A file that only
// defines or reads options compiles faster with "knobs/define.h".
//
//   KNOBS_OPTION(int, app_threads, 4, "Worker threads.");
//
//   int main(int argc, char** argv) {
//     knobs::ParseCommandLine(argc, argv);
//     std::cout << knobs::DumpText();
//   }

#pragma once

// IWYU pragma: begin_exports
#include "knobs/child.h"
#include "knobs/config.h"
#include "knobs/context.h"
#include "knobs/env.h"
#include "knobs/files.h"
#include "knobs/flags.h"
#include "knobs/option.h"
#include "knobs/schema.h"
// IWYU pragma: end_exports

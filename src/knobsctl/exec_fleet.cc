// Hands the fleet's commands to knobsctl-etcd, which is this program with
// fleet.cc in place of this file. Loading libcurl would double the time of
// every other command.

#include <unistd.h>

#include <filesystem>

#include "base/errors.h"
#include "knobsctl/call.h"

KNOBS_INTERNAL_BEGIN

int RunOnFleet(const CtlCall& call) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe")
                                  .replace_filename("knobsctl-etcd");
  execv(program.c_str(), call.argv);
  throw Refused(
      Cat("cannot run ", program,
          ", which is built with knobs::etcd: ", ErrnoStatus().message()));
}

KNOBS_INTERNAL_END

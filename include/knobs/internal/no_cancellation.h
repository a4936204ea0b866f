// Puts off a pthread_cancel until a scope has ended.

#pragma once

#include <pthread.h>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// A cancellation acts in any call that waits, or that uses a file or a socket.
// It would end the process in a destructor, and leave other work half done.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  NoCancellation(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(state_, &state_); }

 private:
  int state_ = 0;
};

KNOBS_INTERNAL_END

#pragma once

// Runs fibers and coroutines that take turns on two threads, and change thread
// at each suspension. It aborts if one of them or a thread sees another's
// overrides, and returns an exit status.
extern "C" int RunMovingTasks();

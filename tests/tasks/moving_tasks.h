#pragma once

// These run requests that take turns on two threads, and change thread at each
// suspension. They abort if a request or a thread sees another's overrides, and
// return the number of suspensions.
int RunMovingFibers();
int RunMovingCoroutines();

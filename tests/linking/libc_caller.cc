#include <sys/stat.h>

#include <cstdio>

void CallLibc() {
  umask(027);
  std::printf("libc: %o %d\n", umask(0), mkfifo("", 0));
}

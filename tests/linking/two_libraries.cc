// A program and two libraries, all with hidden visibility, share their options.

#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "knobs/flags.h"
#include "library.h"
#include "shared_options.h"

LINK_EXPORT const Library kFirst;
LINK_EXPORT const Library kSecond;

namespace {

std::string ReadEverywhere() {
  return ReadHere() + ", " + kFirst.read() + ", " + kSecond.read();
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << "positional: " << knobs::ParseCommandLine(argc, argv).back()
            << "\nflags: " << ReadEverywhere();
  if (kFirst.set(3)) std::cout << "\nset: " << ReadEverywhere();
  std::cout << "\nguards: " << kSecond.under_guards(&ReadEverywhere)
            << "\nafter: " << ReadEverywhere() << "\n";

  // Each static copy of knobs asks for fork handlers, and only one may get
  // them.
  alarm(60);
  if (fork() == 0) _exit(link_n.Set(4).ok() ? 0 : 1);
  int status = -1;
  wait(&status);
  return status == 0 ? 0 : 1;
}

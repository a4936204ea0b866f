// A program and two libraries, all with hidden visibility, share their options.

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
}

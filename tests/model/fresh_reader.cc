// A new process, which reads the files on its command line.

#include "file_faults.h"

int main(int argc, char** argv) { knobs::ParseCommandLine(argc, argv); }

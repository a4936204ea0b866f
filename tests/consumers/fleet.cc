#include <iostream>

#include "knobs/etcd.h"

int main() { std::cout << knobs::WatchEtcd({}).status() << "\n"; }

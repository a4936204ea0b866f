#include "moving_tasks.h"

int main() { return RunMovingTasks(); }

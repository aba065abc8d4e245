#define TREE(operation) RB_##operation
#include "tree.h"

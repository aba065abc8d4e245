#define TREE(operation) SPLAY_##operation
#include "tree.h"

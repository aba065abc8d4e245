//===- sbf-disasm.cpp - `sbf disasm FILE`, without starting Python --------===//

#include "Inspect/Inspect.h"

int main(int Argc, char **Argv) { return sbf::runDisassembler(Argc, Argv); }

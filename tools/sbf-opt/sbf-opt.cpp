//===- sbf-opt.cpp - Runs passes and pipelines on MLIR --------------------===//

#include "Driver/Registration.h"

int main(int Argc, char **Argv) { return sbf::optMain(Argc, Argv); }

//===- sbf-llc.cpp - Runs the back end alone ------------------------------===//

#include "Target/SBF/SBF.h"

int main(int Argc, char **Argv) { return sbf::runLlc(Argc, Argv); }

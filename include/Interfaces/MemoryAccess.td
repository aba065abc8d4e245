//===- MemoryAccess.td - What all loads and stores share ---*- tablegen -*-===//

#ifndef SBF_INTERFACES_MEMORYACCESS_TD
#define SBF_INTERFACES_MEMORYACCESS_TD

include "mlir/IR/OpBase.td"

def MemoryAccessOpInterface : OpInterface<"MemoryAccessOpInterface"> {
  let cppNamespace = "::sbf";
  let description = [{
    An op that loads or stores one value. Passes ask this interface for the
    address, the data and the width, so that none knows operand positions.
  }];

  let methods = [
    InterfaceMethod<"The operand that holds the address.",
      "::mlir::OpOperand &", "getAccessAddress">,
    InterfaceMethod<"The constant number of bytes that is added to the address.",
      "int64_t", "getAccessOffset", (ins), "", "return 0;">,
    InterfaceMethod<"The value that is stored, or the result that is loaded.",
      "::mlir::Value", "getAccessData">,
    InterfaceMethod<"The number of bytes touched, by default the size of the data.",
      "uint64_t", "getAccessWidth", (ins), "", [{
        return ::sbf::getDataWidth($_op);
      }]>,
  ];

  let extraClassDeclaration = [{
    bool isStore() { return getAccessData().getDefiningOp() != getOperation(); }
  }];
}

#endif // SBF_INTERFACES_MEMORYACCESS_TD

//===- KernelGridOps.td - Compute kernels ------------------*- tablegen -*-===//
//
// A `kernel.func` with `kernel.group_size = array<i32: ...>` has that many items
// in a group, along one to three axes. Its first parameters, a `ui32` for each
// axis, count the groups. Its body is what one item does, and a call of it runs
// them all: group by group, and from barrier to barrier item by item, with the
// first axis changing fastest.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_DIALECT_KERNEL_IR_KERNELGRIDOPS_TD
#define SBF_DIALECT_KERNEL_IR_KERNELGRIDOPS_TD

include "Dialect/Kernel/IR/KernelBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Kernel_PositionOp<string mnemonic> : Kernel_Op<mnemonic, [Pure]> {
  let arguments = (ins I32Attr:$axis);
  let results = (outs Kernel_Int:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Kernel_GroupIdOp : Kernel_PositionOp<"group_id"> {
  let summary = "The position of this item's group in the grid";
}

def Kernel_LocalIdOp : Kernel_PositionOp<"local_id"> {
  let summary = "The position of this item in its group";
}

def Kernel_ShareOp : Kernel_Op<"share"> {
  let summary = "Make a `kernel.alloc` one for the whole group";
  let description = [{ It is cleared as the group starts. }];
  let arguments = (ins Kernel_Ref:$storage);
  let assemblyFormat = "$storage attr-dict `:` qualified(type($storage))";
}

def Kernel_BarrierOp : Kernel_Op<"barrier"> {
  let summary = "Wait until every item of the group is here";
  let description = [{
    Fails with RuntimeError if another item returns, or waits at another
    barrier.

    `kernel-build-grids` gives each a `number` from 1, in a function with
    `kernel.items = N`. The last parameters of that are a `kernel.item_state`,
    the item's position below N, and where to go on: 0, or the number of a
    barrier. It returns the number of the next one that it reaches, or else 0.
  }];
  let arguments = (ins DefaultValuedAttr<I32Attr, "0">:$number);
  let assemblyFormat = "attr-dict";
}

def Kernel_ItemStateOp : Kernel_Op<"item_state"> {
  let summary = "Room for what a group's items keep across barriers";
  let description = [{
    Only lowering knows how much that is, so `item` must come first in the
    module.
  }];
  let arguments = (ins FlatSymbolRefAttr:$item);
  let results = (outs Kernel_Address:$result);
  let assemblyFormat = "$item attr-dict";
}

#endif // SBF_DIALECT_KERNEL_IR_KERNELGRIDOPS_TD

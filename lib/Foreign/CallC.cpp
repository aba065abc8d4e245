//===- CallC.cpp - Call a function as the target's C compiler would -------===//
//
// Expects: the LLVM dialect, with the declarations of Frontend/Foreign.cpp.
// Leaves: each of those as an internal function around a call of the symbol.
//
//===----------------------------------------------------------------------===//

#include "Convention.h"
#include "Dialect/Kernel/IR/KernelTypes.h"
#include "Dialect/Kernel/IR/Layout.h"
#include "Foreign/Attributes.h"
#include "Foreign/Foreign.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sbf::foreign {
#define GEN_PASS_DEF_CALLCPASS
#include "Foreign/Passes.h.inc"
} // namespace sbf::foreign

using namespace mlir;
using namespace mlir::LLVM;
using namespace sbf;
using namespace sbf::foreign;

namespace {

class CallBuilder : ImplicitLocOpBuilder {
public:
  CallBuilder(LLVMFuncOp Function, const llvm::Triple &Target)
      : ImplicitLocOpBuilder(Function.getLoc(), Function.getContext()),
        Function(Function), Target(Target), Rules(Target) {}

  LogicalResult build(SymbolTable &Symbols);

private:
  Value number(uint64_t N) {
    return ConstantOp::create(*this, getI64Type(), N);
  }
  Value at(Value Base, uint64_t Offset) {
    return GEPOp::create(*this, Base.getType(), getI8Type(), Base,
                         ValueRange(number(Offset)));
  }
  void copy(Value To, Value From, Type Storage) {
    MemcpyOp::create(*this, To, From, number(kernel::getSize(Storage)), false);
  }
  Value allocate(Type Storage);
  DictionaryAttr describeMemory(StringRef Name, Type Storage);
  void add(Value Argument, Role Match, DictionaryAttr Attributes = {});
  void addScalar(Value Argument, Type Declared);
  void addStruct(Value Address, Type Storage);
  Value call(SymbolTable &Symbols, Type Returned, Role Match);

  LLVMFuncOp Function;
  llvm::Triple Target;
  Convention Rules;
  SmallVector<Value> Arguments;
  SmallVector<Attribute> ArgumentAttributes;
  std::string Roles;
};

} // namespace

static bool isStruct(Type Declared) {
  return isa<kernel::StructType>(Declared) ||
         (Declared.isInteger() && Declared.getIntOrFloatBitWidth() > 128);
}

static Role getRole(Type Declared) {
  return Declared.isInteger(1) || isa<kernel::EnumType>(Declared) ? Tag : Exact;
}

/// Aligned room for a `Storage`, and for the whole of its last word.
Value CallBuilder::allocate(Type Storage) {
  constexpr uint64_t Alignment = 16;
  return AllocaOp::create(
      *this, getType<LLVMPointerType>(), getI8Type(),
      number(llvm::alignTo(kernel::getSize(Storage), Alignment)),
      std::max<uint64_t>(kernel::getAlignment(Storage), Alignment));
}

DictionaryAttr CallBuilder::describeMemory(StringRef Name, Type Storage) {
  Type Bytes = LLVMArrayType::get(getI8Type(), kernel::getSize(Storage));
  uint64_t Alignment = std::max(kernel::getAlignment(Storage), 8U);
  return getDictionaryAttr({getNamedAttr(Name, TypeAttr::get(Bytes)),
                            getNamedAttr(LLVMDialect::getAlignAttrName(),
                                         getI64IntegerAttr(Alignment))});
}

void CallBuilder::add(Value Argument, Role Match, DictionaryAttr Attributes) {
  Arguments.push_back(Argument);
  ArgumentAttributes.push_back(Attributes ? Attributes : getDictionaryAttr({}));
  Roles.push_back(Match);
}

void CallBuilder::addScalar(Value Argument, Type Declared) {
  if (Declared.isIndex() && Target.isArch32Bit())
    Argument = TruncOp::create(*this, getI32Type(), Argument);
  Type Machine = Argument.getType();
  Rules.takeScalar(Machine);
  NamedAttrList Extension;
  if (Machine.isInteger() && Machine.getIntOrFloatBitWidth() < 64)
    Extension.set(Declared.isSignedInteger() ? LLVMDialect::getSExtAttrName()
                                             : LLVMDialect::getZExtAttrName(),
                  getUnitAttr());
  add(Argument, getRole(Declared), Extension.getDictionary(getContext()));
}

void CallBuilder::addStruct(Value Address, Type Storage) {
  Value Copy = allocate(Storage);
  copy(Copy, Address, Storage);
  Passing How = Rules.classify(Storage, /*IsResult=*/false);
  if (How.Kind == Passing::ByAddress)
    add(Copy, Exact);
  if (How.Kind == Passing::OnStack)
    add(Copy, Exact, describeMemory(LLVMDialect::getByValAttrName(), Storage));
  for (const Part &Each : How.Parts)
    add(LoadOp::create(*this, Each.Type, at(Copy, Each.Offset)), Piece);
}

Value CallBuilder::call(SymbolTable &Symbols, Type Returned, Role Match) {
  auto Name = cast<StringAttr>(Function->removeAttr(SymbolAttr));
  auto Signature = LLVMFunctionType::get(
      Returned, llvm::to_vector(ValueRange(Arguments).getTypes()));
  if (!Symbols.lookup(Name)) {
    OpBuilder Detached(getContext());
    auto Declared = LLVMFuncOp::create(Detached, getLoc(), Name, Signature);
    Declared.setArgAttrsAttr(getArrayAttr(ArgumentAttributes));
    Symbols.insert(Declared);
  }
  // Two modules may each declare the symbol in their own way.
  SmallVector<Value> Operands = {
      AddressOfOp::create(*this, getType<LLVMPointerType>(), Name.getValue())};
  Operands.append(Arguments);
  auto Call = CallOp::create(*this, Signature, Operands);
  Call.setArgAttrsAttr(getArrayAttr(ArgumentAttributes));
  Function.setPassthroughAttr(getArrayAttr(
      getStrArrayAttr({RolesAttr, static_cast<char>(Match) + Roles})));
  return Call.getResult();
}

LogicalResult CallBuilder::build(SymbolTable &Symbols) {
  auto Declared = cast<FunctionType>(
      cast<TypeAttr>(Function->removeAttr(SignatureAttr)).getValue());
  Type Result = Declared.getNumResults() ? Declared.getResult(0) : Type();
  bool ReturnsStruct = Result && isStruct(Result);
  if (!Rules.knowsStructs() &&
      (ReturnsStruct || llvm::any_of(Declared.getInputs(), isStruct)))
    return emitError() << "cannot pass a struct by value on " << Target.str()
                       << "; declare a Pointer to it";
  Function.setLinkage(Linkage::Internal);
  Function.setAlwaysInline(true);
  setInsertionPointToStart(Function.addEntryBlock(*this));

  Passing Back{Passing::InParts};
  Value Room;
  if (ReturnsStruct) {
    Room = allocate(Result);
    Back = Rules.classify(Result, /*IsResult=*/true);
    if (Back.Kind == Passing::OnStack)
      add(Room, Exact,
          describeMemory(LLVMDialect::getStructRetAttrName(), Result));
  }
  for (auto [Argument, Input] :
       llvm::zip(Function.getArguments(), Declared.getInputs()))
    isStruct(Input) ? addStruct(Argument, Input) : addScalar(Argument, Input);

  Type Returned = Function.getFunctionType().getReturnType();
  if (!ReturnsStruct) {
    Role Match = Result ? getRole(Result) : Exact;
    Value Answer = call(Symbols, Match == Tag ? getI8Type() : Returned, Match);
    if (Match == Tag)
      Answer = ZExtOp::create(*this, Returned, Answer);
    ReturnOp::create(*this, Answer);
    return success();
  }
  auto Types = llvm::map_to_vector(Back.Parts, std::mem_fn(&Part::Type));
  if (!Types.empty())
    Returned = Types.size() == 1
                   ? Types[0]
                   : LLVMStructType::getLiteral(getContext(), Types);
  Value Answer = call(Symbols, Returned, Piece);
  for (auto [Position, Each] : llvm::enumerate(Back.Parts))
    StoreOp::create(*this,
                    Types.size() == 1 ? Answer
                                      : ExtractValueOp::create(
                                            *this, Answer, int64_t(Position)),
                    at(Room, Each.Offset));
  copy(Function.getArguments().back(), Room, Result);
  ReturnOp::create(*this, Value());
  return success();
}

namespace {
struct CallC : foreign::impl::CallCPassBase<CallC> {
  using Base::Base;
  void runOnOperation() override {
    SymbolTable Symbols(getOperation());
    for (LLVMFuncOp Function :
         llvm::to_vector(getOperation().getOps<LLVMFuncOp>()))
      if (Function->hasAttr(SymbolAttr) &&
          failed(CallBuilder(Function, llvm::Triple(Triple.getValue()))
                     .build(Symbols)))
        return signalPassFailure();
  }
};
} // namespace

//===- FunctionBuilder.h - Translates one function's syntax -----*- C++ -*-===//
//
// Walks the tree once, in Python's order of evaluation, and builds SSA form as
// it goes: each local is a Value, and paths that meet get block arguments.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_FRONTEND_FUNCTIONBUILDER_H
#define SBF_LIB_FRONTEND_FUNCTIONBUILDER_H

#include "ValueBuilder.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace sbf::frontend {

/// Fills in the body of `Target.Op`.
StorageUse buildFunctionBody(ModuleBuilder &Module, const Callee &Target);

/// The evaluated arguments of a call.
struct Arguments {
  Values Positional;
  llvm::SmallVector<std::pair<const Node *, Value>, 2> Named;
};
using BoundArguments = llvm::SmallVector<std::optional<Value>, 4>;

class FunctionBuilder final : ValueBuilder {
public:
  /// The shapes that locals turned out to need at the head of a loop.
  using LoopShapes = llvm::DenseMap<std::pair<const Node *, unsigned>, Value>;

  FunctionBuilder(ModuleBuilder &Module, const Callee &Target,
                  LoopShapes &Widened)
      : ValueBuilder(Module, *Target.Definition), Target(Target),
        Current(&Target), Widened(Widened) {}

  /// Gives nothing if a loop widened a local, and the body must be built again.
  std::optional<StorageUse> build();

private:
  struct Local {
    llvm::StringRef Name;
    /// Its first assignment.
    const Node *Origin;
    const Type *Declared = nullptr;
  };
  /// The value of each local, or null where it has none yet.
  using Scope = std::vector<const Value *>;
  /// A path whose block has no terminator yet.
  struct Edge {
    mlir::Block *From;
    Scope Bindings;
    /// What the path gives, if it ends a part of an expression.
    Value Result;
  };
  /// The paths that will meet at one place.
  using Junction = llvm::SmallVector<Edge, 2>;
  struct Loop {
    Junction Continue, Break;
  };
  /// Where an assignment stores.
  struct Destination {
    const Node *Where = nullptr;
    Value Container = {};
    Value Index = {};
  };
  /// An iterable, or a generator whose first iterable has been evaluated.
  struct Stream {
    const Node *Generator;
    Value Iterable;
    /// A hint at the type of a generator's items.
    const Type *Expected = nullptr;
  };
  using ItemHandler = llvm::function_ref<void(const Value &)>;
  using Captures = llvm::SmallVector<std::pair<const Node *, Value>, 2>;

  // Locals.cpp
  void emitFunctionBody(llvm::ArrayRef<Value> Given);
  void declareLocals(llvm::ArrayRef<Value> Given);
  unsigned addLocal(llvm::StringRef Name, const Node &Origin);
  /// A nameless local, which lasts until `dropLocal`.
  unsigned addTemporary(const Value &Initial);
  Value dropLocal();
  void setLocal(unsigned Index, const Value &V);
  void noteAssignment(unsigned Index, const Value &V);
  Value getLocal(unsigned Index) const { return *Bindings[Index]; }
  void assignName(llvm::StringRef Name, const Value &V);
  Value emitName(const Node &Name);
  llvm::SmallVector<unsigned> getAssignedLocals(const Node &Root);

  // ControlFlow.cpp
  bool isReachable() const { return Builder.getInsertionBlock(); }
  mlir::Block *createBlock();
  void leave(Junction &To, std::optional<Value> Result = std::nullopt);
  /// Continues where these paths meet, and gives their result.
  Value enter(Junction &From);
  void branch(const Value &Truth, Junction &IfTrue, Junction &IfFalse);
  /// Continues if `Truth` holds, and otherwise goes to `Otherwise`.
  void leaveUnless(const Value &Truth, Junction &Otherwise);
  /// The shape of a local on two paths, which may be that it is unusable.
  Value joinLocal(const Value *A, const Value *B);
  Value addArguments(mlir::Block &Block, const Value &Shape,
                     std::optional<unsigned> Index);
  /// Runs `Iteration` again whenever it ends. Gives the loop's first block.
  mlir::Block *emitLoop(llvm::ArrayRef<unsigned> Changing,
                        llvm::function_ref<void()> Iteration);
  void narrow(const Node &Test, Junction &IfTrue, Junction &IfFalse);
  void emitCondition(const Node &Test, Junction &IfTrue, Junction &IfFalse);

  // Iteration.cpp
  /// Continues after the last item.
  void iterate(const Value &Iterable, llvm::SmallVector<unsigned> Changing,
               ItemHandler Body);
  void carryPastLoop(mlir::Block &Header, const Scope &AtEnd, Edge &Exit);
  Value emitIterable(const Node &Source);
  Stream emitStream(const Node &Source, bool IsLazy);
  void consume(const Stream &Source, llvm::ArrayRef<unsigned> Changing,
               ItemHandler Body, bool Unroll = false);
  void generate(const Stream &Source, unsigned Level, const Value &Iterable,
                llvm::ArrayRef<unsigned> Changing, ItemHandler Body,
                bool Unroll);
  Values collect(const Stream &Source);
  Value emitComprehension(const Node &Comprehension, const Type *Expected);

  // Comprehensions.cpp
  Value fillList(const Stream &Source, const Type &List);

  // Unions.cpp
  Value areEqualVariants(const Value &Left, const Value &Right);
  /// The variants that have a field or a method, after a check.
  Value expectMember(const Value &Union, llvm::StringRef Name);
  Value callVariantMethod(const Value &Union, llvm::StringRef Name,
                          const Node &Call);
  Value callIsInstance(const Arguments &Given);
  void narrowBinding(const Value *&Bound, TypeTest Test);
  void narrowByClass(const Node &Test, Junction &IfTrue, Junction &IfFalse);
  /// A test of a local is forgotten where its two sides meet.
  void forgetNarrowing(Junction &Edges, unsigned Index);

  // Lanes.cpp
  void requireNoLane(mlir::Value Mask, BuiltinError Error);
  /// These two give null for what has to be done lane by lane.
  mlir::Value computeFloatLanes(Syntax Operator, mlir::Value A, mlir::Value B);
  mlir::Value computeIntegerLanes(Syntax Operator, const Value &Left,
                                  const Value &Right);
  Value applyToLanes(Syntax Operator, const Value &Left, const Value &Right);
  /// `Name` is neg, abs or sqrt.
  Value applyUnaryToLanes(llvm::StringRef Name, const Value &Vector);
  Value pickLanes(Predicate Better, const Value &Best, const Value &Other);
  Value accessLanes(const Type &Ty, llvm::StringRef Name, const Value &Owner,
                    const Arguments &Given);
  Value callLanesMethod(const Value &Owner, llvm::StringRef Name,
                        const Arguments &Given);

  // Statements.cpp
  void emitBody(llvm::ArrayRef<const Node *> Statements);
  void emitStatement(const Node &Statement);
  void emitIf(const Node &If);
  void emitWhile(const Node &While);
  void emitFor(const Node &For);
  void emitLoopBody(const Node &Statement, Loop &Jumps);
  void emitReturn(Value Result);
  void emitAssert(const Node &Assert);
  void emitRaise(const Node &Raise);
  void emitMessage(const Node &Message);
  void emitFailure(kernel::ErrorAttr Error);

  // Assignments.cpp
  const Type *findDeclaredType(const Node &Where);
  void emitAssign(const Node &Assign);
  void emitAugmentedAssign(const Node &Assign);
  void assign(const Node &Where, const Value &V);
  void unpack(const Node &Targets, const Value &V);
  Destination emitDestination(const Node &Where);
  void write(const Destination &To, const Value &V);
  void writeAttribute(const Destination &To, const Value &V);

  // Patterns.cpp
  void emitMatch(const Node &Match);
  /// Goes to `Otherwise` at once if a part has the wrong class.
  Value emitPattern(const Node &Pattern, const Value &Subject, Captures &Bound,
                    Junction &Otherwise);
  Value emitOrPattern(const Node &Pattern, const Value &Subject);
  Value emitClassPattern(const Node &Pattern, const Value &Subject,
                         Captures &Bound, Junction &Otherwise);
  /// The classes that a pattern may match, or with `Surely` that it must.
  ClassSet findClasses(const Node &Pattern, bool Surely);

  // Expressions.cpp
  /// `Expected` is only a hint, for a list comprehension.
  Value emit(const Node &Expression, const Type *Expected = nullptr);
  Value emitByKind(const Node &Expression, const Type *Expected);
  /// Appends a value, or all those of `*sequence`.
  void emitInto(Values &List, const Node &Item, const Type *Expected);
  /// `u64 | None` or `Array[u8, Literal[4]]`, which Python evaluates.
  Value emitType(const Node &Expression);
  Value emitUnary(const Node &Unary);
  Value applyBinary(Syntax Operator, const Value &Left, const Value &Right);
  Value emitBoolOp(const Node &BoolOp);
  Value emitIfExp(const Node &IfExp);
  Value emitSubscript(const Node &Subscript);
  /// Counts a literal negative index from the end.
  Value emitIndex(const Node &Index, const Value &Sequence);
  Value getAttribute(const Value &Owner, llvm::StringRef Name);

  // Comparisons.cpp
  Value emitCompare(const Node &Compare);
  void emitCompareChain(const Node &Compare, Junction &IfTrue,
                        Junction &IfFalse);
  Value applyComparison(Syntax Operator, const Value &Left, const Value &Right);
  Value compare(Predicate Relation, const Value &Left, const Value &Right);
  Value areEqualItems(const Value &A, const Value &B);
  Value compareSequences(Predicate Relation, const Value &Left,
                         const Value &Right);
  Value emitContains(const Value &Container, const Value &Item);
  /// Whether `Test` is true of some item. It stops at the first.
  Value search(const Stream &Source,
               llvm::function_ref<Value(const Value &)> Test);
  /// The position of the first item equal to `Wanted`, or -1.
  Value findItem(const Value &Sequence, const Value &Wanted);
  Value lookUp(const Value &Dict, const Value &Key,
               std::optional<Value> Default);

  // Calls.cpp
  Value emitCall(const Node &Call);
  /// The fields of `Record`, if given, hint at the arguments' types.
  Arguments emitArguments(const Node &Call, const Type *Record = nullptr);
  BoundArguments bind(llvm::StringRef Name, const Arguments &Given,
                      llvm::ArrayRef<Parameter> Parameters);
  /// Exactly `Count` arguments, by position.
  Values bindExactly(llvm::StringRef Name, const Arguments &Given,
                     unsigned Count);
  /// Has Python run a built-in call on a literal string.
  Value parseAtBuildTime(const Node &Call);
  Value callObject(const Value &Called, const Node &Call);
  Value callFunction(const Object &Function, const Object *Class,
                     Arguments Given);
  Value callMethod(const Value &Owner, llvm::StringRef Name, const Node &Call);
  Value constructRecord(const Type &Record, const Arguments &Given);

  // Operators.cpp: each gives nothing unless an operand has the method.
  std::optional<Value> callSpecial(llvm::StringRef Name,
                                   llvm::ArrayRef<Value> Operands) override;
  std::optional<Value> applySpecial(Syntax Operator, const Value &Left,
                                    const Value &Right);
  std::optional<Value> compareSpecial(Predicate Relation, const Value &Left,
                                      const Value &Right);
  std::optional<Value> constructSpecial(const Object &Class, const Node &Call);

  // Builtins.cpp
  Value callBuiltin(const Object &Builtin, const Node &Call);
  Value callReduction(llvm::StringRef Name, const Node &Call);
  Value callExtremum(llvm::StringRef Name, const Node &Call);
  Value callBytes(const Node &Call);
  Value callIterator(const Object &Builtin, const Arguments &Given);
  Value callNumeric(llvm::StringRef Name, const Arguments &Given);

  // Methods.cpp
  Value callSequenceMethod(const Value &Sequence, llvm::StringRef Name,
                           const Arguments &Given);
  Value callDictMethod(const Value &Dict, llvm::StringRef Name,
                       const Arguments &Given);
  Value callIntMethod(const Value &Number, llvm::StringRef Name,
                      const Arguments &Given);
  Value callBytesMethod(const Value &Bytes, llvm::StringRef Name,
                        const Arguments &Given);
  Value callFromBytes(const Arguments &Given);
  /// Whether the order is big-endian, and whether the number is signed.
  std::pair<bool, bool> getEncoding(const BoundArguments &Bound);
  Value callVectorMethod(const Value &Vector, llvm::StringRef Name,
                         const Arguments &Given);

  // Expansion.cpp
  Value expand(const Callee &Called, llvm::ArrayRef<Value> Checked);
  Value callLibrary(llvm::StringRef Path, llvm::ArrayRef<Value> Positional);

  // Intrinsics.cpp: each call gives nothing for a name that it does not know.
  void checkOperands(llvm::StringRef Intrinsic, const Values &Given);
  std::optional<Value> callReflection(llvm::StringRef Name,
                                      const Values &Given);
  std::optional<Value> callIntrinsic(llvm::StringRef Name, const Values &Given);
  std::optional<Value> callProgramIntrinsic(llvm::StringRef Name,
                                            const Values &Given);
  Value getStoredBytes(const Value &V);
  Value getShared(const Value &Initial, mlir::Value Subject);
  /// Lets each shared value act before the function returns.
  void finishShared();

  // Instructions.cpp
  Value viewAccount(const Type &Ty, mlir::Value Record);
  void receiveInstruction(mlir::ValueRange Parts);
  /// The account or group of this type, made of the first of `Accounts`.
  Value takeAccounts(const Type &Declared, llvm::ArrayRef<Value> &Accounts);
  Value qualifyRule(const AccountParameter &Account, const Value &Rule);
  void applyConstraints();
  /// The value of "escrow.maker" in a constraint. If `IsRead`, a whole
  /// parameter as the instruction's body would get it.
  Value followPath(llvm::StringRef Path, bool IsRead = false);

  // Migrations.cpp
  Value runMigration(const Value &Old);
  Value constructAccount(const Type &New, const Node &Call);

  // Grids.cpp
  std::optional<Value> callGrid(llvm::StringRef Name, const Arguments &Given);

  // Review.cpp
  void noteUnchecked(const llvm::Twine &What);
  void noteIfUnchecked(const Callee &Called);

  // Foreign.cpp
  struct ForeignCall;
  void emitForeignBody(llvm::ArrayRef<Value> Given);
  void checkForeignType(const Type &Ty);
  mlir::Value terminate(const Value &Text);
  mlir::Value passPointer(ForeignCall &Call, Value Given,
                          const Object &Annotation, const llvm::Twine &Subject);
  void passForeign(ForeignCall &Call, unsigned Position, const Value &Given);
  mlir::Value callForeign(const ForeignCall &Call, mlir::Type Returned);
  void validateForeign(mlir::Value Ref);
  Value receiveForeign(mlir::Value Machine, const Type &Ty);
  /// Makes the call, and gives its result.
  Value finishForeign(ForeignCall &Call);

  // Text.cpp
  Value joinTexts(llvm::ArrayRef<Value> Parts);
  Value getEnumName(const Value &Member, llvm::StringRef Prefix);
  Value format(const Value &V);
  Value emitFString(const Node &FString);

  // Unchecked.cpp
  std::optional<Value> callUnchecked(llvm::StringRef Name,
                                     const Arguments &Given);
  Value callSyscall(const Callee &Syscall, llvm::ArrayRef<Value> Checked);
  Value applyToAddress(Syntax Operator, const Value &Left, const Value &Right);
  Value addressToInt(const Value &Address);
  const Type *toStorageType(const Value &Class);

  /// The function being built, and the one whose body is being read.
  const Callee &Target;
  const Callee *Current;
  /// Where `return` leads in an expanded function.
  Junction *Returns = nullptr;
  unsigned ExpansionDepth = 0, NumExpanded = 0;
  kernel::FailOp LastFailure;
  /// `Target`'s parameters as they came in.
  Values Inputs;
  /// By an account's reference: its rules, and its bump.
  llvm::DenseMap<mlir::Value, Value> RulesAndBumps;
  /// What the library keeps between its expansions, by class and subject.
  llvm::MapVector<std::pair<const Type *, mlir::Value>, Value> SharedValues;
  /// One for each of `Target.Accounts`.
  Values AccountInputs;
  /// Which of those are yet to be created or migrated.
  llvm::SmallDenseSet<unsigned> Unready;
  /// The account whose migration is being expanded.
  const Value *Migrating = nullptr;
  LoopShapes &Widened;
  bool MustRebuild = false;
  std::vector<Local> Locals;
  llvm::StringMap<unsigned> Names;
  Scope Bindings;
  /// What each call of `isinstance` asks.
  llvm::DenseMap<const Node *, ClassSet> ClassTests;
  /// The optional or union behind each value that a test has put in its place.
  llvm::DenseMap<const Value *, const Value *> NarrowedFrom;
  Loop *InnermostLoop = nullptr;
  /// How many run-time loops are around the code being translated.
  unsigned LoopDepth = 0;
  /// How many items the comprehensions being unrolled have given.
  uint64_t NumUnrolled = 0;
  /// The last call of a function that never returns.
  const Node *StoppingCall = nullptr;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_FUNCTIONBUILDER_H

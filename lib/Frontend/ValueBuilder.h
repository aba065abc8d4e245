//===- ValueBuilder.h - Python's operations on values -----------*- C++ -*-===//
//
// The typing rules, and the straight-line IR of each operation. Operations on
// constants give constants. Names and control flow are FunctionBuilder's.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_FRONTEND_VALUEBUILDER_H
#define SBF_LIB_FRONTEND_VALUEBUILDER_H

#include "ModuleBuilder.h"

namespace sbf::frontend {

using kernel::BuiltinError;
using kernel::Predicate;
using Values = llvm::SmallVector<Value, 4>;

/// No more items than this are handled one by one.
constexpr uint64_t MaxUnrolled = 1024;
constexpr uint64_t AddressSize = 8;

// clang-format off
enum class Arithmetic {
  Add, Sub, Mul, FloorDiv, Mod, CeilDiv, TruncDiv, Pow, Shl, Shr, And, Or, Xor,
  Min, Max,
};
// clang-format on

class ValueBuilder {
protected:
  ValueBuilder(ModuleBuilder &Module, const Node &Start)
      : Module(Module), Types(Module.Types), Builder(&Module.Context),
        Here(&Start) {}
  virtual ~ValueBuilder() = default;

  /// The syntax that ops and errors point to.
  const Node &locate() const { return Blame ? *Blame : *Here; }

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...List) {
    return Op::create(Builder, locate().Start,
                      std::forward<Arguments>(List)...);
  }

  // Values.cpp: making values, and reporting errors.
  /// Each reports an error and gives None as a stand-in.
  Value refuse(const llvm::Twine &Message) { return refuse(*Here, Message); }
  Value refuse(const Node &Where, const llvm::Twine &Message);
  Value refuse(const Value &Culprit, const llvm::Twine &Message);
  bool hasFailed() const { return Module.Errors.hasFunctionFailed(); }
  /// Names a value's type for a message.
  std::string describe(const Value &V) const;
  Value makeNone() const;
  Value makeConstant(const Type *Ty, mlir::Attribute Constant) const;
  Value makeNumber(const Type *Ty, const llvm::APSInt &Number) const;
  Value makeInt(const llvm::APSInt &Number) const;
  Value makeInt(int64_t Number) const;
  Value makeBool(bool Truth) const;
  Value makeText(Type::Category Kind, const llvm::Twine &Text);
  Value makeItems(const Type *Ty, llvm::ArrayRef<Value> Items,
                  uint64_t Repeat = 1);
  Value makeTuple(llvm::ArrayRef<Value> Items);
  Value wrap(Type::Category Kind, mlir::Value IR) const;
  Value wrapBytes(mlir::Value IR, std::optional<uint64_t> Length);
  /// The IR of anything but a tuple or a list.
  mlir::Value toIR(const Value &V);
  mlir::Type getIRType(const Type &Ty);
  /// An integer, from a bool or an IntEnum too.
  Value toInt(const Value &V);
  mlir::Value toIntIR(const Value &V) { return toIR(toInt(V)); }
  Value toBytes(const Value &V);
  /// The UTF-8 of a string.
  Value encodeText(const Value &Text);
  Value toTruth(const Value &V);
  /// An integer that must be known at build time, at least 0.
  uint64_t toCount(const Value &V, const llvm::Twine &What, uint64_t Limit);
  void require(const Value &Condition, BuiltinError Error);

  // Constants.cpp: module-level values and tables.
  Value import(const Object &Source, const Type *Declared = nullptr,
               unsigned Depth = 0);
  Value importItems(const Object &Source, const Type *Declared, unsigned Depth);
  /// A layout for all of `Samples`, or null. Integers have one only if they are
  /// constants and `WithIntegers`.
  const Type *inferStorage(llvm::ArrayRef<Value> Samples, bool WithIntegers);
  /// The array type for a constant list or tuple, or null.
  const Type *inferTable(const Value &Constant);
  /// Null if the constant does not fit.
  mlir::Attribute encode(const Value &Constant, const Type &Ty);
  mlir::Value createTable(const Value &Constant, const Type &Ty);
  Value getEnumValue(const Value &Member);
  Value findEnumMember(const Type &Enum, const Value &Wanted);

  // Shapes.cpp: values where control flow meets.
  std::optional<Value> join(const Value &A, const Value &B);
  std::optional<Value> joinItems(const Value &A, const Value &B);
  /// The shape of a variable that a loop assigns.
  Value generalise(const Value &V);
  Value getShape(const Type &Declared);
  static bool haveSameHoles(const Value &A, const Value &B);
  /// Appends the IR with which `V` fills the holes of `Shape`.
  void flatten(const Value &V, const Value &Shape,
               llvm::SmallVectorImpl<mlir::Value> &Parts);
  Value fill(const Value &Shape,
             llvm::function_ref<mlir::Value(mlir::Type)> NextPart);
  Value choose(const Value &Condition, const Value &IfTrue,
               const Value &IfFalse);

  // Storage.cpp: declared types, references and signatures.
  /// Checks `V` against a declared type. `Subject` is what was declared.
  Value check(const Value &V, const Type &Declared, const llvm::Twine &Subject);
  Value checkList(const Value &List, const Type &Declared,
                  const llvm::Twine &Subject);
  Value refuseMismatch(const Value &V, const Type &Declared,
                       const llvm::Twine &Subject);
  mlir::Value toScalar(const Value &Checked, const Type &Declared);
  mlir::Value toFixedBytes(const Value &Checked, const Type &Declared);
  mlir::Value allocate(const Type &Ty);
  Value load(mlir::Value Ref, const Type &Ty, Sharing Holder);
  /// `Kind` is Initialise or Mutate.
  void store(mlir::Value Ref, const Type &Ty, const Value &V,
             Effect::Category Kind, const llvm::Twine &Subject);
  void storeItems(mlir::Value Ref, const Type &Ty, const Value &V,
                  Effect::Category Kind, const llvm::Twine &Subject);
  /// Refuses what Python would share with the place that it is stored in.
  void requireUnshared(const Value &V);
  /// New storage, which `Initialise` fills.
  Value construct(const Type &Ty,
                  llvm::function_ref<void(mlir::Value)> Initialise);
  Value copy(const Value &V);
  void pass(const Value &Checked, const Type &Declared,
            llvm::SmallVectorImpl<mlir::Value> &Parts);
  Value receive(const Type &Declared, mlir::ValueRange &Parts);

  /// Like `copy`, and bytes too no longer see their storage.
  Value detach(const Value &V);
  /// Records an effect that no op shows.
  void mark(Effect::Category Kind, mlir::Value Ref);

  // Optionals.cpp
  Value makeOptional(const Value &IsPresent, const Value &Payload);
  Value isPresent(const Value &V) const;
  static Value getPayload(const Value &V);
  /// The payload, after a check that there is one.
  Value unwrap(const Value &V);
  Value makeStandIn(const Value &Shape);
  std::optional<Value> joinOptional(const Value &A, const Value &B);
  /// Branches. The two sides must not assign locals.
  Value chooseLazily(const Value &Condition, llvm::function_ref<Value()> IfTrue,
                     llvm::function_ref<Value()> IfFalse);
  /// Likewise, to the first of `Count` cases whose test holds, or the last.
  Value chooseAmong(size_t Count, llvm::function_ref<Value(size_t)> Test,
                    llvm::function_ref<Value(size_t)> Case);
  Value mapPresent(const Value &V,
                   llvm::function_ref<Value(const Value &)> Map);

  // Vectors.cpp
  Value getStoredLength(mlir::Value Vector);
  Value loadVector(mlir::Value Ref, const Type &Ty, Sharing Holder);
  mlir::Value findRoot(mlir::Value Part);
  void splice(mlir::Value Vector, const Value &Start, const Value &Removed,
              const Value &Added, Effect::Category Kind, bool DisturbsItems);
  void storeVector(mlir::Value Ref, const Type &Ty, const Value &V,
                   Effect::Category Kind, const llvm::Twine &Subject);
  /// With no position, at the end.
  void insertItem(const Value &Vector, std::optional<Value> Position,
                  const Value &Item);

  // Encoding.cpp
  /// `V` in Borsh.
  Value encodeAs(const Type &Ty, const Value &V);
  Value encodeUnbounded(const Type &Ty, const Value &V);
  /// The encoding of the struct, tuple or list that has these parts.
  Value assemble(const Type &Ty, llvm::ArrayRef<Value> Parts);
  /// A new value, which lies in a copy of its encoding.
  Value adoptBytes(const Type &Ty, const Value &Encoded);
  Value constructUnbounded(const Type &Ty, llvm::ArrayRef<Value> Parts);
  /// Whether `V` will do as it is for a type with fewer bounds than its own.
  static bool servesAsUnbounded(const Value &V, const Type &Declared);

  // Unions.cpp: a struct counts as a union of one.
  Value makeUnion(const Value &Tag, llvm::ArrayRef<Value> Alternatives);
  /// These three take optionals too.
  Value testType(const Value &V, TypeTest Test);
  /// `V` where its type is known to pass; nothing if it cannot.
  std::optional<Value> assumeType(const Value &V, TypeTest Test);
  /// Likewise, after a check. `V` itself if it cannot pass.
  Value expectType(const Value &V, TypeTest Test);
  /// Branches to each alternative. `Case` must not assign locals.
  Value dispatch(const Value &V, llvm::function_ref<Value(const Value &)> Case);
  std::optional<Value> joinUnions(const Value &A, const Value &B);
  void flattenUnion(const Value &V, const Value &Shape,
                    llvm::SmallVectorImpl<mlir::Value> &Parts);
  /// Reads the tag only if `IsThere`.
  Value loadUnion(mlir::Value Ref, const Type &Ty, Sharing Holder,
                  const Value &IsThere);
  /// The reference that `V` was read from, and its type, if each of that
  /// union's variants is still possible. Work on the whole then needs no
  /// branch.
  std::optional<Value> findStoredUnion(const Value &V) const;
  Value copyUnion(const Value &V);
  Value checkVariant(const Value &V, const Type &Declared,
                     const llvm::Twine &Subject);
  void storeUnion(mlir::Value Ref, const Type &Ty, const Value &Checked,
                  Effect::Category Kind);

  // Lanes.cpp: short vectors.
  mlir::VectorType getLanesType(const Type &Ty);
  mlir::Value toLaneIR(const Value &Checked, const Type &Lane);
  mlir::Value toLanePosition(const Value &Position);
  mlir::Value joinLanes(const Type &Ty, llvm::ArrayRef<Value> Checked);
  Value makeLanes(const Type &Ty, llvm::ArrayRef<Value> Given);
  /// A number goes to every lane.
  Value toLanes(const Type &Ty, const Value &V);
  Value getLaneValue(const Value &Vector, const Value &Position);
  Value loadLanes(const Type &Ty, mlir::Value Address, const Value &Count);
  mlir::Operation *storeLanes(const Value &Vector, mlir::Value Address,
                              const Value &Count);

  // Comprehensions.cpp
  using ErrorSet = llvm::SmallSetVector<BuiltinError, 2>;
  /// The code of an error that is yet to be raised, or 0.
  struct Fault {
    Value Code;
    ErrorSet Possible;
  };
  /// The code with which `check` would fail.
  Value findFault(const Value &V, const Type &Declared, ErrorSet &Possible);
  Value chooseFirstFault(const Value &Earlier, const Value &Later);
  void raisePending(const Value &V);

  // Arithmetic.cpp: integers and truth values.
  Value compute(Arithmetic Operator, const Value &Left, const Value &Right);
  Value computeExactly(Arithmetic Operator, const Value &A, const Value &B);
  Value compareInts(Predicate Relation, const Value &Left, const Value &Right);
  Value negate(const Value &Truth);
  Value both(const Value &A, const Value &B);
  Value either(const Value &A, const Value &B);

  // Operators.cpp: the special methods of the library's classes.
  /// `Name` is without its underscores. `Class` and the result may be null.
  static const Object *findSpecial(const Object *Class, llvm::StringRef Name);
  /// Gives nothing unless the first operand has this method.
  virtual std::optional<Value> callSpecial(llvm::StringRef Name,
                                           llvm::ArrayRef<Value> Operands) = 0;

  // Floats.cpp
  Value makeFloat(double Number);
  Value refuseMixing(const Value &Culprit);
  Value toFloat(const Value &V);
  /// `float(V)`.
  Value convertToFloat(const Value &V);
  Value roundToDeclared(const Value &V, const Type &Declared);
  Value widenFloat(mlir::Value Scalar);
  mlir::Value narrowFloat(mlir::Value Wide, const Type &Declared);
  Value negateFloat(const Value &V);
  Value computeFloat(Syntax Operator, const Value &Left, const Value &Right);
  Value compareFloats(Predicate Relation, const Value &Left,
                      const Value &Right);
  static bool mayBeNaN(const Value &V);
  Value roundToInt(llvm::StringRef Function, const Value &V);
  /// Nothing unless `Function` is a built-in that takes one float.
  std::optional<Value> applyToFloat(llvm::StringRef Function, const Value &V);

  // Sequences.cpp: tuples, lists, arrays, bytes and ranges.
  static bool isSequence(const Value &V);
  Value getLength(const Value &Sequence);
  /// `Position` counts from the start.
  Value getItem(const Value &Sequence, const Value &Position);
  Value getIteratorItem(const Value &Iterator, const Value &Position);
  void requireIndex(const Value &Position, const Value &Length);
  Value selectItem(const Value &Sequence, const Value &Position);
  Value getField(const Value &Record, unsigned Position);
  /// These two need a sequence whose length is known and small.
  uint64_t countItems(const Value &Sequence);
  Values getItems(const Value &Sequence);
  Value slice(const Value &Sequence, std::optional<Value> Start,
              std::optional<Value> Stop);
  /// An array of u8, or a slice of one, as bytes in place.
  std::optional<Value> viewByteArray(const Value &V);
  /// Where a bound of a slice lies, counted from the start.
  Value clampBound(const Value &Bound, const Value &Length);
  Value getAccount(const Value &Accounts, const Value &Position);
  Value reverse(const Value &Sequence);
  Value concatenate(const Value &Left, const Value &Right);
  Value joinBytes(llvm::ArrayRef<Value> Parts);
  Value repeat(const Value &Sequence, const Value &Count);

  ModuleBuilder &Module;
  TypeTable &Types;
  mlir::OpBuilder Builder;
  /// The syntax being translated.
  const Node *Here;
  /// The author's call, while the standard library is being expanded for it.
  const Node *Blame = nullptr;
  StorageUse Storage;
  /// The type of each union that has been read, by its reference.
  llvm::DenseMap<mlir::Value, const Type *> StoredUnions;
  /// By the reference to a list that a comprehension has just filled.
  llvm::DenseMap<mlir::Value, Fault> Pending;
};

} // namespace sbf::frontend

#endif // SBF_LIB_FRONTEND_VALUEBUILDER_H

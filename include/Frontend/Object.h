//===- Object.h - A value of the imported module ----------------*- C++ -*-===//
//
// The front end's only view of Python. The bindings implement it over
// sbf/reflect.py. Objects are made on demand, live until the build ends, and
// are equal exactly when their addresses are.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_FRONTEND_OBJECT_H
#define SBF_FRONTEND_OBJECT_H

#include "Frontend/Syntax.h"
#include "llvm/ADT/APSInt.h"

namespace sbf::frontend {

// clang-format off
#define SBF_OBJECT_KINDS(KIND)                                                 \
  KIND(None)                                                                   \
  KIND(Bool)           /* Number. */                                           \
  KIND(Integer)        /* Number. */                                           \
  KIND(Float)          /* Data, in hexadecimal. */                             \
  KIND(String)         /* Data, in UTF-8. */                                   \
  KIND(Bytes)          /* Data. */                                             \
  KIND(Pubkey)         /* Data; Name, in base58. */                            \
  KIND(Tuple)          /* Items; the type, if a NamedTuple or annotated. */    \
  KIND(List)           /* Items; the type, if annotated. */                    \
  KIND(Set)            /* Items. */                                            \
  KIND(Dict)           /* Items: a Tuple of keys, and one of values. */        \
  KIND(Range)          /* Items: start, stop, step. */                         \
  KIND(Instance)       /* Of a struct: its type, and an item for each field. */\
  KIND(Member)         /* Of an enum: Name, its type, and its value as item. */\
  KIND(IntegerType)    /* Name, as in "u64"; Number of bits. */                \
  KIND(FloatType)      /* Name, as in "f64"; Number of bits. */                \
  KIND(ArrayType)      /* The subscripted types: Name as written, and */   \
  KIND(BytesType)      /* the items between the brackets. */                   \
  KIND(VecType)                                                                \
  KIND(StringType)                                                             \
  KIND(UnionType)      /* Data names a union of structs. */                    \
  KIND(TupleType)                                                              \
  KIND(AnnotatedType)                                                          \
  KIND(LiteralType)                                                            \
  KIND(OtherType)                                                              \
  KIND(StructType)     /* Name; Fields as items; Data names any member */      \
  KIND(NamedTupleType) /* that changes how instances behave. */                \
  KIND(EnumType)       /* Likewise, with Members; Number is 1 if ints. */      \
  KIND(ErrorType)      /* Name; Data is the docstring; Number, 1 if Python's */\
  KIND(Field)          /* Or parameter: Name, type, the default as item. */    \
  KIND(Function)       /* Name; Fields as items; result type; Data is */       \
                       /* its decorator's name, or "plain"; */                 \
                       /* Number is 1 if a static, 2 if a class method. */     \
  KIND(Property)       /* Items: getter, and setter or None. */                \
  KIND(Builtin)        /* Name: "len", "math.isqrt", "sbf.copy". */            \
  KIND(Marker)         /* An annotation of sbf/markers.py: Name. */            \
  KIND(Module)         /* Name. */                                             \
  KIND(Class)          /* Any other class: Name. */                            \
  KIND(Other)          /* The Name of its class. */                            \
  KIND(Failure)        /* Computing it raised the exception in Name. */
// clang-format on

class Object {
public:
  enum Category {
#define KIND(Name) Name,
    SBF_OBJECT_KINDS(KIND)
#undef KIND
  };

  virtual ~Object() = default;

  bool is(Category Wanted) const { return Kind == Wanted; }
  virtual llvm::ArrayRef<const Object *> getItems() const = 0;
  /// Null if it has none, as for the three that follow.
  virtual const Object *getType() const = 0;
  virtual const Object *getAttribute(llvm::StringRef Name) const = 0;
  /// The `def` or `class` statement.
  virtual const Node *getDefinition() const = 0;
  /// What a name that this function does not bind means in it.
  virtual const Object *lookUp(llvm::StringRef Name) const = 0;
  /// The value of an expression in this function that uses none of its locals.
  virtual const Object &evaluate(const Node &Expression) const = 0;
  /// Runs a function of the standard library on bytes.
  virtual const Object &call(llvm::ArrayRef<llvm::StringRef> Inputs) const = 0;

  Category Kind = Other;
  std::string Name;
  std::string Data;
  llvm::APSInt Number;
};

} // namespace sbf::frontend

#endif // SBF_FRONTEND_OBJECT_H

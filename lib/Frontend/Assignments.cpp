//===- Assignments.cpp - Assignment to names, fields and elements ---------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

/// The type of `name` or `name.field.field`, if it is known without evaluating.
const Type *FunctionBuilder::findDeclaredType(const Node &Where) {
  if (Where.is(Syntax::Name)) {
    auto Found = Names.find(Where.text("id"));
    return Found == Names.end() ? nullptr : Locals[Found->second].Declared;
  }
  if (!Where.is(Syntax::Attribute))
    return nullptr;
  const Node &Base = Where.child("value");
  const Type *Owner = findDeclaredType(Base);
  if (auto Found = Names.find(Base.text("id"));
      Found != Names.end() && Bindings[Found->second])
    Owner = getPayload(getLocal(Found->second)).Ty;
  std::optional<unsigned> Position =
      Owner ? Owner->findField(Where.text("attr")) : std::nullopt;
  return Position ? Owner->Elements[*Position] : nullptr;
}

void FunctionBuilder::emitAssign(const Node &Assign) {
  bool IsAnnotated = Assign.is(Syntax::AnnAssign);
  llvm::ArrayRef<const Node *> Targets =
      Assign.children(IsAnnotated ? "target" : "targets");
  const Node &First = *Targets.front();
  if (IsAnnotated && !First.is(Syntax::Name)) {
    refuse(Assign.child("annotation"),
           "a field or an element has its type already; remove this one");
    return;
  }
  const Node *Source = Assign.optional("value");
  if (!Source)
    return;
  Value V = emit(*Source, findDeclaredType(First));
  if (Targets.size() == 1)
    return assign(First, V);

  // Every target of `a = b = [...]` gets the same list.
  if (V.is(Type::List) && First.is(Syntax::Name)) {
    assign(*Targets.consume_front(), V);
    V = emit(First);
  }
  V.Holder = std::max(V.Holder, Sharing::Shared);
  for (const Node *Each : Targets)
    assign(*Each, V);
}

void FunctionBuilder::emitAugmentedAssign(const Node &Assign) {
  const Node &Where = Assign.child("target");
  Destination To;
  Value Old;
  if (Where.is(Syntax::Name)) {
    Old = emit(Where);
  } else {
    To = emitDestination(Where);
    Old = Where.is(Syntax::Attribute)
              ? getAttribute(To.Container, Where.text("attr"))
              : getItem(To.Container, To.Index);
    Old.Origin = &Where;
  }
  Value Operand = emit(Assign.child("value"));
  if (Old.is(Type::List) || Old.is(Type::Array) || Old.is(Type::Vector)) {
    refuse(Old.is(Type::Vector)
               ? "a Vec grows by append"
               : "a list has a fixed length; assign its elements one by one");
    return;
  }
  Value New = applyBinary(Assign.child("op").Kind, Old, Operand);
  if (To.Where)
    write(To, New);
  else
    assign(Where, New);
}

void FunctionBuilder::assign(const Node &Where, const Value &V) {
  llvm::SaveAndRestore At(Here, &Where);
  if (Where.is(Syntax::Name))
    assignName(Where.text("id"), V);
  else if (Where.is(Syntax::Tuple) || Where.is(Syntax::List))
    unpack(Where, unwrap(V));
  else if (Where.is(Syntax::Starred))
    assign(Where.child("value"), V);
  else
    write(emitDestination(Where), V);
}

void FunctionBuilder::unpack(const Node &Targets, const Value &V) {
  llvm::ArrayRef<const Node *> Parts = Targets.children("elts");
  size_t Star =
      llvm::find_if(
          Parts, [](const Node *Part) { return Part->is(Syntax::Starred); }) -
      Parts.begin();
  bool HasStar = Star < Parts.size();
  Value Length = getLength(V);
  Value Fits = compareInts(HasStar ? Predicate::ge : Predicate::eq, Length,
                           makeInt(Parts.size() - HasStar));
  if (Fits.Constant == makeBool(false).Constant) {
    refuse("cannot unpack " + llvm::toString(*Length.getNumber(), 10) +
           " items into " + llvm::Twine(Parts.size()));
    return;
  }
  require(Fits, BuiltinError::ValueError);
  Values Items;
  if (HasStar) {
    Items = getItems(V);
    if (hasFailed())
      return;
    size_t Count = Items.size() + 1 - Parts.size();
    Value Rest = makeItems(Types.get(Type::List),
                           llvm::ArrayRef(Items).slice(Star, Count));
    Items.insert(
        Items.erase(Items.begin() + Star, Items.begin() + Star + Count), Rest);
  }
  for (size_t Position = Items.size(); Position < Parts.size(); ++Position)
    Items.push_back(getItem(V, makeInt(Position)));
  for (auto [Part, Item] : llvm::zip(Parts, Items)) {
    Item.Origin = Item.Origin ? Item.Origin : V.Origin;
    assign(*Part, Item);
  }
}

FunctionBuilder::Destination
FunctionBuilder::emitDestination(const Node &Where) {
  Destination To{&Where, unwrap(emit(Where.child("value"))), makeNone()};
  if (Where.is(Syntax::Subscript))
    To.Index = emitIndex(Where.child("slice"), To.Container);
  return To;
}

void FunctionBuilder::write(const Destination &To, const Value &V) {
  const Value &Container = To.Container;
  if (Container.is(Type::Static) ||
      (Container.Holder == Sharing::ModuleConstant && Container.IsConstant &&
       Container.Ty->isMutable())) {
    refuse("a module constant is read-only; change a copy(...) of it");
  } else if (To.Where->is(Syntax::Attribute)) {
    writeAttribute(To, V);
  } else if (Container.is(Type::Array) || Container.is(Type::Vector)) {
    const Type &Element = *Container.Ty->getElement(0);
    mlir::Value Array = toIR(Container);
    store(create<kernel::ElementOp>(Array, toIntIR(To.Index)), Element, V,
          Effect::Mutate, "this element");
  } else if (Container.is(Type::List)) {
    refuse("a list needs a declared type before it can change; annotate it, "
           "as in 'items: Array[u64, Literal[" +
           llvm::Twine(Container.countItems()) + "]] = ...'");
  } else {
    refuse("the items of " + describe(Container) +
           " cannot be assigned; use an Array");
  }
}

void FunctionBuilder::writeAttribute(const Destination &To, const Value &V) {
  const Value &Owner = To.Container;
  llvm::StringRef Name = To.Where->text("attr");
  if (Owner.is(Type::Union)) {
    dispatch(expectMember(Owner, Name), [&](const Value &Variant) {
      writeAttribute({To.Where, Variant, To.Index}, V);
      return makeNone();
    });
    return;
  }
  std::optional<unsigned> Position = Owner.Ty->findField(Name);
  if (Position && Owner.Ty->IsAccount && !Current->IsLibrary &&
      (*Position < NumHiddenFields || Name == "bump"))
    refuse("'" + Name +
           "' is set when the account is created, and cannot be assigned");
  if (Position && Owner.is(Type::Struct))
    return store(create<kernel::FieldOp>(toIR(Owner), *Position),
                 *Owner.Ty->Elements[*Position], V, Effect::Mutate,
                 "'" + Owner.Ty->Name + "." + Name + "'");

  const Object *Class = Owner.Ty->Class;
  const Object *Member = Class ? Class->getAttribute(Name) : nullptr;
  if (Member && Member->is(Object::Property) &&
      Member->getItems()[1]->is(Object::Function))
    callFunction(*Member->getItems()[1], Class, {{Owner, V}, {}});
  else if (Member && Owner.Ty->IsAccount && Name == "lamports")
    refuse("lamports are moved, not assigned; write account.send_lamports(to, "
           "amount), or system.transfer from a wallet");
  else if (Member)
    refuse("'" + Owner.Ty->Name + "." + Name + "' cannot be assigned" +
           (Position ? "; use a @struct"
            : Member->is(Object::Property)
                ? "; give it a setter"
                : "; a field needs a type in the class"));
  else
    refuse(describe(Owner) + " has no field '" + Name + "'");
}

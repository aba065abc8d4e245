//===- Patterns.cpp - The match statement ---------------------------------===//

#include "FunctionBuilder.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace sbf;
using namespace sbf::frontend;

/// Visits the alternatives of a pattern, without their captures.
static void forEachAlternative(const Node &Pattern,
                               llvm::function_ref<void(const Node &)> Visit) {
  if (Pattern.is(Syntax::MatchAs) && Pattern.optional("pattern"))
    return forEachAlternative(Pattern.child("pattern"), Visit);
  if (!Pattern.is(Syntax::MatchOr))
    return Visit(Pattern);
  for (const Node *Alternative : Pattern.children("patterns"))
    forEachAlternative(*Alternative, Visit);
}

static bool isWildcard(const Node *Pattern) {
  return Pattern->is(Syntax::MatchAs) && !Pattern->optional("pattern");
}

ClassSet FunctionBuilder::findClasses(const Node &Pattern, bool Surely) {
  ClassSet Classes;
  bool MatchesOthers = false;
  forEachAlternative(Pattern, [&](const Node &Each) {
    if (Each.Literal && Each.Literal->is(Object::None))
      Classes.HasNone = true;
    else if (!Each.is(Syntax::MatchClass))
      MatchesOthers = true;
    else if (!Surely ||
             (llvm::all_of(Each.children("patterns"), isWildcard) &&
              llvm::all_of(Each.children("kwd_patterns"), isWildcard)))
      if (const Object *Class = emit(Each.child("cls")).Host)
        Classes.Members.push_back(Class);
  });
  return MatchesOthers && !Surely ? ClassSet().complement() : Classes;
}

void FunctionBuilder::emitMatch(const Node &Match) {
  Value Subject = emit(Match.child("subject"));
  Subject.Holder = std::max(Subject.Holder, Sharing::Shared);
  // Cases that list every member of an enum leave nothing to fall through.
  llvm::SmallBitVector Covered(Subject.is(Type::Enum)
                                   ? Subject.Ty->Class->getItems().size()
                               : Subject.is(Type::Bool) ? 2
                                                        : 0);
  auto Cover = [&](const Node &Pattern) {
    if (!Pattern.is(Syntax::MatchValue) && !Pattern.is(Syntax::MatchSingleton))
      return;
    Value Listed = Pattern.Literal ? import(*Pattern.Literal)
                                   : emit(Pattern.child("value"));
    if (Listed.Ty == Subject.Ty && Listed.IsConstant)
      Covered.set(Listed.getNumber()->getZExtValue());
  };

  // A local that is matched is narrowed with the subject, until it is assigned.
  auto Named = Names.find(Match.child("subject").text("id"));
  std::optional<unsigned> Index;
  if (Named != Names.end())
    Index = Named->second;
  const Value *Unchanged = Index ? Bindings[*Index] : nullptr;
  auto NarrowLocal = [&](const ClassSet &Classes) {
    if (!Index || Bindings[*Index] != Unchanged)
      return Unchanged;
    narrowBinding(Bindings[*Index], Classes);
    return Bindings[*Index];
  };

  Junction End;
  for (const Node *Case : Match.children("cases")) {
    if (!isReachable())
      break;
    const Node *Guard = Case->optional("guard");
    Captures Bound;
    const Node &Pattern = Case->child("pattern");
    Junction Next;
    Value Matches = emitPattern(Pattern, Subject, Bound, Next);
    if (!Guard && !Covered.empty()) {
      forEachAlternative(Pattern, Cover);
      if (Covered.all())
        Matches = makeBool(true);
    }
    leaveUnless(Matches, Next);
    if (isReachable()) {
      NarrowLocal(findClasses(Pattern, /*Surely=*/false));
      for (auto &[Name, Captured] : Bound) {
        llvm::SaveAndRestore At(Here, Name);
        assignName(Name->text("name"), Captured);
      }
      if (Guard) {
        Junction Body;
        emitCondition(*Guard, Body, Next);
        enter(Body);
      }
    }
    emitBody(Case->children("body"));
    leave(End);
    enter(Next);
    if (!Guard && isReachable()) {
      ClassSet Left = findClasses(Pattern, /*Surely=*/true).complement();
      Subject = assumeType(Subject, Left).value_or(Subject);
      Unchanged = NarrowLocal(Left);
    }
  }
  leave(End);
  enter(End);
}

/// A pattern has no effects, so its parts are tested without branching, except
/// that a variant's fields can be read only if it is there.
Value FunctionBuilder::emitPattern(const Node &Pattern, const Value &Matched,
                                   Captures &Bound, Junction &Otherwise) {
  llvm::SaveAndRestore At(Here, &Pattern);
  Value Subject = Matched;
  Subject.Origin = &Pattern;
  if (Pattern.is(Syntax::MatchSequence) || Pattern.is(Syntax::MatchClass)) {
    if (Subject.is(Type::None))
      return makeBool(false);
    leaveUnless(isPresent(Subject), Otherwise);
    Subject = getPayload(Subject);
  }
  llvm::ArrayRef<const Node *> Parts = Pattern.children("patterns");
  Value Result = makeBool(true);
  switch (Pattern.Kind) {
  case Syntax::MatchValue:
    return compare(Predicate::eq, Subject, emit(Pattern.child("value")));
  case Syntax::MatchSingleton:
    return applyComparison(Syntax::Is, Subject, import(*Pattern.Literal));
  case Syntax::MatchAs:
    if (const Node *Inner = Pattern.optional("pattern")) {
      Result = emitPattern(*Inner, Subject, Bound, Otherwise);
      Subject = assumeType(Subject, findClasses(*Inner, /*Surely=*/false))
                    .value_or(Subject);
    }
    if (!Pattern.text("name").empty())
      Bound.emplace_back(&Pattern, Subject);
    return Result;
  case Syntax::MatchOr:
    return emitOrPattern(Pattern, Subject);
  case Syntax::MatchSequence:
    if (!Subject.is(Type::Tuple) && !Subject.is(Type::List) &&
        !Subject.is(Type::Array) && !Subject.is(Type::Simd)) {
      refuse("a sequence pattern never matches " + describe(Subject));
      return Result;
    }
    for (const Node *Part : Parts)
      if (Part->is(Syntax::MatchStar))
        refuse(*Part, Part->getRefusal());
    if (*getLength(Subject).getNumber() != Parts.size())
      return makeBool(false);
    for (auto [Position, Part] : llvm::enumerate(Parts)) {
      Value Item = getItem(Subject, makeInt(Position));
      Result = both(Result, emitPattern(*Part, Item, Bound, Otherwise));
    }
    return Result;
  case Syntax::MatchClass:
    return emitClassPattern(Pattern, Subject, Bound, Otherwise);
  default:
    refuse(Pattern.getRefusal());
    return Result;
  }
}

Value FunctionBuilder::emitOrPattern(const Node &Pattern,
                                     const Value &Subject) {
  Value Result = makeBool(false);
  for (const Node *Part : Pattern.children("patterns")) {
    Captures Inner;
    Junction Differs, End;
    Value Matches = emitPattern(*Part, Subject, Inner, Differs);
    leave(End, Matches);
    enter(Differs);
    leave(End, makeBool(false));
    Result = either(Result, enter(End));
    if (!Inner.empty())
      refuse(*Inner.front().first,
             "an alternative cannot capture; write a case for each");
  }
  // Together they may leave no variant out.
  return assumeType(Subject, findClasses(Pattern, /*Surely=*/true).complement())
             ? Result
             : makeBool(true);
}

Value FunctionBuilder::emitClassPattern(const Node &Pattern,
                                        const Value &Matched, Captures &Bound,
                                        Junction &Otherwise) {
  Value Class = emit(Pattern.child("cls"));
  Value Result = makeBool(true);
  bool IsOwn = Class.Host && Class.Host == Matched.Ty->Class &&
               !Matched.is(Type::Enum) && !Matched.is(Type::Simd);
  if (!IsOwn && !(Class.Host && Class.Host->is(Object::StructType) &&
                  (Matched.is(Type::Union) || Types.isVariant(Matched.Ty) ||
                   Matched.Ty->derivesFrom(*Class.Host)))) {
    refuse(Class, "a class pattern must name a struct that the subject may be, "
                  "and the subject is " +
                      describe(Matched));
    return Result;
  }
  ClassSet Classes{{Class.Host}};
  std::optional<Value> Narrowed = assumeType(Matched, Classes);
  if (!Narrowed)
    return makeBool(false);
  if (Narrowed->is(Type::Union)) {
    refuse(Class, "several variants derive from '" + Class.Host->Name +
                      "'; write a case for each");
    return Result;
  }
  leaveUnless(testType(Matched, Classes), Otherwise);
  const Value &Subject = *Narrowed;
  auto MatchField = [&](std::optional<unsigned> Position, const Node &Part) {
    if (!Position || *Position >= Subject.Ty->Elements.size())
      refuse(Part, Subject.Ty->Name + " has no such field");
    else
      Result = both(Result, emitPattern(Part, getField(Subject, *Position),
                                        Bound, Otherwise));
  };
  for (auto [Position, Part] : llvm::enumerate(Pattern.children("patterns")))
    MatchField(Position, *Part);
  for (auto [Name, Part] :
       llvm::zip(Pattern.texts("kwd_attrs"), Pattern.children("kwd_patterns")))
    MatchField(Subject.Ty->findField(Name), *Part);
  return Result;
}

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

  Junction End;
  for (const Node *Case : Match.children("cases")) {
    if (!isReachable())
      break;
    const Node *Guard = Case->optional("guard");
    Captures Bound;
    Value Matches = emitPattern(Case->child("pattern"), Subject, Bound);
    if (!Guard && !Covered.empty()) {
      forEachAlternative(Case->child("pattern"), Cover);
      if (Covered.all())
        Matches = makeBool(true);
    }
    Junction Next;
    leaveUnless(Matches, Next);
    if (isReachable()) {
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
  }
  leave(End);
  enter(End);
}

/// A pattern has no effects, so all its parts are tested without branching.
Value FunctionBuilder::emitPattern(const Node &Pattern, const Value &Matched,
                                   Captures &Bound) {
  llvm::SaveAndRestore At(Here, &Pattern);
  Value Subject = Matched;
  Subject.Origin = &Pattern;
  if (Subject.is(Type::Optional) &&
      (Pattern.is(Syntax::MatchSequence) || Pattern.is(Syntax::MatchClass))) {
    refuse("this may be None; test that before the match");
    return makeBool(true);
  }
  llvm::ArrayRef<const Node *> Parts = Pattern.children("patterns");
  Value Result = makeBool(true);
  switch (Pattern.Kind) {
  case Syntax::MatchValue:
    return compare(Predicate::eq, Subject, emit(Pattern.child("value")));
  case Syntax::MatchSingleton:
    return applyComparison(Syntax::Is, Subject, import(*Pattern.Literal));
  case Syntax::MatchAs:
    if (const Node *Inner = Pattern.optional("pattern"))
      Result = emitPattern(*Inner, Subject, Bound);
    if (!Pattern.text("name").empty())
      Bound.emplace_back(&Pattern, Subject);
    return Result;
  case Syntax::MatchOr: {
    Captures Inner;
    Result = makeBool(false);
    for (const Node *Part : Parts)
      Result = either(Result, emitPattern(*Part, Subject, Inner));
    if (!Inner.empty())
      refuse(*Inner.front().first,
             "an alternative cannot capture; write a case for each");
    return Result;
  }
  case Syntax::MatchSequence:
    if (!Subject.is(Type::Tuple) && !Subject.is(Type::List) &&
        !Subject.is(Type::Array)) {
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
      Result = both(Result, emitPattern(*Part, Item, Bound));
    }
    return Result;
  case Syntax::MatchClass:
    return emitClassPattern(Pattern, Subject, Bound);
  default:
    refuse(Pattern.getRefusal());
    return Result;
  }
}

Value FunctionBuilder::emitClassPattern(const Node &Pattern,
                                        const Value &Subject, Captures &Bound) {
  Value Class = emit(Pattern.child("cls"));
  Value Result = makeBool(true);
  if (!Class.is(Type::Static) || Class.Host != Subject.Ty->Class ||
      Subject.is(Type::Enum)) {
    refuse(Class, "a class pattern must name the subject's own struct, and "
                  "the subject is " +
                      describe(Subject));
    return Result;
  }
  auto MatchField = [&](std::optional<unsigned> Position, const Node &Part) {
    if (!Position || *Position >= Subject.Ty->Elements.size())
      refuse(Part, Subject.Ty->Name + " has no such field");
    else
      Result =
          both(Result, emitPattern(Part, getField(Subject, *Position), Bound));
  };
  for (auto [Position, Part] : llvm::enumerate(Pattern.children("patterns")))
    MatchField(Position, *Part);
  for (auto [Name, Part] :
       llvm::zip(Pattern.texts("kwd_attrs"), Pattern.children("kwd_patterns")))
    MatchField(Subject.Ty->findField(Name), *Part);
  return Result;
}

//===- Syntax.cpp - A Python syntax tree ----------------------------------===//

#include "Frontend/Syntax.h"

#include "llvm/ADT/StringSwitch.h"

using namespace sbf::frontend;

Node::Node(llvm::StringRef ClassName, mlir::FileLineColRange Extent)
    : Kind(llvm::StringSwitch<Syntax>(ClassName)
#define SYNTAX(Name) .Case(#Name, Syntax::Name)
#include "Frontend/Syntax.def"
               .Default(Syntax::Unknown)),
      ClassName(ClassName), Loc(Extent),
      Start(mlir::FileLineColLoc::get(Extent.getFilename(),
                                      Extent.getStartLine(),
                                      Extent.getStartColumn())) {
}

llvm::ArrayRef<const Node *> Node::children(llvm::StringRef Name) const {
  for (const Field &Candidate : Fields)
    if (Candidate.Name == Name)
      return Candidate.Nodes;
  return {};
}

const Node *Node::optional(llvm::StringRef Name) const {
  llvm::ArrayRef<const Node *> Nodes = children(Name);
  return Nodes.empty() ? nullptr : Nodes.front();
}

llvm::ArrayRef<std::string> Node::texts(llvm::StringRef Name) const {
  for (const Field &Candidate : Fields)
    if (Candidate.Name == Name)
      return Candidate.Texts;
  return {};
}

llvm::StringRef Node::text(llvm::StringRef Name) const {
  llvm::ArrayRef<std::string> Texts = texts(Name);
  return Texts.empty() ? llvm::StringRef() : Texts.front();
}

std::string Node::getRefusal() const {
  switch (Kind) {
#define SYNTAX(Name)
#define REFUSED(Name, Advice)                                                  \
  case Syntax::Name:                                                           \
    return Advice;
#include "Frontend/Syntax.def"
  default:
    return "this syntax (" + ClassName + ") is not supported in a kernel";
  }
}

void sbf::frontend::forEachBinding(
    const Node &Root,
    llvm::function_ref<void(llvm::StringRef, const Node &)> Visit) {
  if (Root.is(Syntax::Name) && Root.child("ctx").is(Syntax::Store))
    Visit(Root.text("id"), Root);
  if (Root.is(Syntax::MatchAs) && !Root.text("name").empty())
    Visit(Root.text("name"), Root);
  for (const Node::Field &Field : Root.Fields) {
    // A comprehension's variable is its own.
    if (Root.is(Syntax::comprehension) && Field.Name == "target")
      continue;
    for (const Node *Child : Field.Nodes)
      forEachBinding(*Child, Visit);
  }
}

void sbf::frontend::forEachNode(const Node &Root,
                                llvm::function_ref<void(const Node &)> Visit) {
  Visit(Root);
  for (const Node::Field &Field : Root.Fields)
    for (const Node *Child : Field.Nodes)
      forEachNode(*Child, Visit);
}

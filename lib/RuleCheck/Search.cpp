//===- Search.cpp - Finds ops that a rule matches, and overlaps -----------===//

#include "Search.h"

#include "Dialect/Legalize/Transforms/Pieces.h"
#include "Trial.h"

using namespace mlir;
using namespace sbf::check;

/// How many matches there should be to choose each instance from.
constexpr unsigned MatchesPerInstance = 12;
/// How many probes are drawn for each wanted match, and to find the first.
constexpr unsigned DrawsPerMatch = 20, DrawsForFirst = 20'000;
/// How many probes are drawn for each rule that might overlap.
constexpr unsigned DrawsPerRival = 100;

Search::Search(RuleBook &Book, const Samples &Known, const Rule &R)
    : Book(Book), Known(Known), R(R) {
  Hints.add(Book, R);
  Variants = getVariants(R.Root, Hints, Known);
}

Search::Candidate Search::describe(const Recipe &From,
                                   const Probe &Subject) const {
  Candidate Found{From, {}};
  auto Add = [&](unsigned Worth, const auto &...What) {
    Found.Traits.push_back({llvm::hash_combine(What...), Worth});
  };
  auto IsMentioned = [&](const APInt &Number) {
    return llvm::any_of(Hints.Numbers, [&](const APInt &Mention) {
      return APInt::isSameValue(Mention, Number);
    });
  };
  Add(100, From.Root);
  Add(1, Subject.Outputs.size());
  SetVector<Type> Types(llvm::from_range, Subject.Signature.getInputs());
  Types.insert_range(Subject.Signature.getResults());
  for (Type T : Types) {
    uint64_t Bits = sbf::legalize::getBitCount(T);
    bool IsEdge = Bits == 1 || Bits == 64 || Bits == 128 || Bits == 256 ||
                  IsMentioned(APInt(64, Bits));
    Add(IsEdge ? 8 : 4, T);
    Add(6, T.getTypeID(), llvm::divideCeil(Bits, 64), Bits % 64 == 0);
  }
  for (auto [Index, Input] : llvm::enumerate(Subject.Inputs)) {
    const auto &[Is, Number] = Input.Known;
    Found.FreeInputs += Is == Shape::Any;
    Add(3, Index, Is);
    if (Is != Shape::Any)
      Add(IsMentioned(Number) ? 5 : 1, Index, Is, Number);
  }
  return Found;
}

void Search::tryProbe(const Recipe &From) {
  std::optional<Probe> Subject = Probe::build(Book, Known, From);
  if (!Subject)
    return;
  Trial Matching(Book, *Subject);
  Standing Found = Matching.match(R);
  if (Matching.hasFailed()) {
    Failed = isValid(Book, Known, From);
    if (Failed)
      Matching.report(R.Op->getLoc());
    return;
  }
  if (!Found.Matches)
    return;
  if (Found.Rival && !Rivals.contains(Found.Rival) &&
      isValid(Book, Known, From)) {
    Rivals.insert(Found.Rival);
    // Either rule's search gives the same first line.
    auto [First, Second] =
        std::minmax({&R, Found.Rival}, [](const Rule *A, const Rule *B) {
          return A->Name < B->Name;
        });
    InFlightDiagnostic Error = emitError(Second->Op->getLoc());
    Error << "@" << First->Name << " and @" << Second->Name
          << " overlap; give one a higher priority, or a guard that excludes "
             "the other";
    Error.attachNote(First->Op->getLoc())
        << "both match " << Subject->describe() << " on "
        << Book.getTargetName();
  }
  if (From.Rival)
    return;
  Candidate New = describe(From, *Subject);
  Matches += Found.Obstacle.empty();
  if (!Seen.insert(llvm::hash_combine(Subject->Signature,
                                      llvm::hash_combine_range(New.Traits)))
           .second)
    return;
  (Found.Obstacle.empty() ? Used : Unused).push_back(std::move(New));
  if (Obstacle.empty())
    Obstacle = Found.Obstacle;
}

/// Draws from what both rules mention, with the inner ops of both patterns.
void Search::tryRivals() {
  llvm::MapVector<const Rule *, SmallVector<const Variant *>> Shared;
  for (const Variant &Made : Variants)
    for (const Rule *Other : Book.lookup(Made.Key).Rules)
      if (Other != &R && Other->Priority == R.Priority &&
          Other->Set->IsExtra == R.Set->IsExtra)
        Shared[Other].push_back(&Made);
  for (const auto &[Other, Roots] : Shared) {
    Mentions Both = Hints;
    Both.add(Book, *Other);
    unsigned Draws = DrawsPerRival * (R.Set->IsExtra ? 20 : 1);
    for (unsigned I = 0; I != Draws && !Failed && !Rivals.contains(Other); ++I)
      tryProbe({&R, Other, Roots[I % Roots.size()], &Both, I / Roots.size()});
  }
}

std::vector<Recipe> Search::choose(std::vector<Candidate> &Pool,
                                   unsigned Limit) {
  std::vector<Recipe> Chosen;
  llvm::DenseSet<size_t> Covered;
  // A proof about an input of which nothing is known says the most.
  auto GetWorth = [&](const Candidate &Option) {
    unsigned Worth = 2 * Option.FreeInputs;
    for (auto [Trait, Own] : Option.Traits)
      Worth += Covered.contains(Trait) ? 0 : Own;
    return Worth;
  };
  while (!Pool.empty()) {
    auto Worths = llvm::map_to_vector(Pool, GetWorth);
    auto Best = Pool.begin() + (llvm::max_element(Worths) - Worths.begin());
    if (Chosen.size() >= Limit && Covered.contains(Best->Traits[0].first))
      break;
    if (isValid(Book, Known, Best->From)) {
      Chosen.push_back(Best->From);
      Covered.insert_range(llvm::make_first_range(Best->Traits));
    }
    Pool.erase(Best);
  }
  return Chosen;
}

void Search::draw(unsigned Limit) {
  unsigned Count = Variants.size();
  unsigned Wanted = MatchesPerInstance * std::max(Limit, Count);
  for (unsigned I = 0; Count && !Failed && Matches < Wanted; ++I) {
    if (I >= (Seen.empty() ? DrawsForFirst : DrawsPerMatch * Wanted))
      break;
    tryProbe({&R, nullptr, &Variants[I % Count], &Hints, I / Count});
  }
}

std::vector<Recipe> Search::run(unsigned Limit) {
  draw(Limit);
  // The way past the rules that come first lies at the edges of their guards.
  if (Used.empty() && !Unused.empty()) {
    Unused.clear();
    Seen.clear();
    for (const Variant &Made : Variants)
      for (const Rule *Other : Book.lookup(Made.Key).Rules)
        Hints.add(Book, *Other);
    draw(Limit);
  }
  if (isa<sbf::legalize::RuleOp>(R.Op))
    tryRivals();
  if (Failed)
    return {};
  std::vector<Recipe> Chosen = choose(Used, Limit);
  if (Chosen.empty())
    Chosen = choose(Unused, Limit);
  else
    Obstacle.clear();
  return Chosen;
}

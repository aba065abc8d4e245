//===- Batch.cpp - Runs a kernel over arrays, on several threads ----------===//
//
// Threads take chunks in order, and start none beyond a known failure. So every
// item before the first failure runs, whichever thread finds it. They are
// started for each batch that is long enough, which leaves none to a fork.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "Worker.h"

#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <mutex>

namespace py = pybind11;
using namespace sbf::python;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

using Extents = std::vector<int64_t>;

class Batch {
public:
  /// Each slot has a stride for each axis of `Shape`.
  Batch(const Code &Compiled, llvm::ArrayRef<char *> Slots,
        llvm::ArrayRef<Extents> Strides, const Extents &Shape)
      : Compiled(Compiled), Slots(Slots), Strides(Strides), Shape(Shape),
        IsOneByOne(Compiled.Kernel->ChangesAny ||
                   Compiled.Kernel->Types.HasEffects) {
    for (const Extents &Each : Strides)
      Steps.push_back(Each.back());
    End = llvm::product_of(Shape);
  }

  /// The caller does not hold the GIL.
  void run(unsigned NumThreads);

  /// The first item that failed, if `Error` is not 0.
  std::atomic<int64_t> End;
  uint32_t Error = 0;
  /// What a signal's handler raised.
  std::optional<py::error_already_set> Interruption;

private:
  uint32_t runItems(int64_t First, int64_t Last) const;
  bool runChunk(int64_t Size);
  void handleSignals();

  const Code &Compiled;
  llvm::ArrayRef<char *> Slots;
  llvm::ArrayRef<Extents> Strides;
  const Extents &Shape;
  Extents Steps;
  /// Whether running an item again, or out of turn, would show.
  bool IsOneByOne;
  std::atomic<int64_t> Next = 0;
  std::mutex Failing;
  Clock::time_point LastSignalCheck = Clock::now();
};

} // namespace

uint32_t Batch::runItems(int64_t First, int64_t Last) const {
  uint32_t Codes = 0;
  while (First != Last) {
    llvm::SmallVector<char *, 12> Row(Slots);
    int64_t Left = First;
    for (size_t Axis = Shape.size(); Axis--; Left /= Shape[Axis])
      for (auto [Address, Each] : llvm::zip(Row, Strides))
        Address += Left % Shape[Axis] * Each[Axis];
    int64_t Count = std::min(Last - First, Shape.back() - First % Shape.back());
    Codes |= Compiled.Run(Row.data(), Steps.data(), Count);
    First += Count;
  }
  return Codes;
}

/// Returns false if there was none left.
bool Batch::runChunk(int64_t Size) {
  int64_t First = Next.fetch_add(Size);
  int64_t Last = std::min<int64_t>(First + Size, End);
  if (First >= Last)
    return false;
  if (!IsOneByOne && !runItems(First, Last))
    return true;
  for (; First != Last; ++First)
    if (uint32_t Code = runItems(First, First + 1)) {
      std::lock_guard<std::mutex> Held(Failing);
      if (First < End) {
        End = First;
        Error = Code;
      }
      return false;
    }
  return true;
}

void Batch::handleSignals() {
  if (Clock::now() - LastSignalCheck < 100ms)
    return;
  py::gil_scoped_acquire Held;
  if (PyErr_CheckSignals() != 0) {
    Interruption.emplace();
    End = 0;
  }
  LastSignalCheck = Clock::now();
}

void Batch::run(unsigned NumThreads) {
  constexpr auto WorthAChunk = 10us, WorthAThread = 100us;
  // Chunks grow until one takes long enough to tell how long the rest will.
  int64_t Size = 1;
  Clock::duration Taken;
  for (;; Size *= 4) {
    Clock::time_point Start = Clock::now();
    if (!runChunk(Size))
      return;
    Taken = Clock::now() - Start;
    if (Taken >= WorthAChunk)
      break;
  }
  int64_t Useful = Taken * ((End - Next) / Size) / WorthAThread;
  auto Help = [&] {
    while (runChunk(Size)) {
    }
  };
  std::list<Worker> Helpers;
  try {
    while (!IsOneByOne &&
           int64_t(Helpers.size()) + 1 < std::min<int64_t>(NumThreads, Useful))
      Helpers.emplace_back(Compiled.StackSize, Help);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // Fewer threads do the same work.
  }
  while (runChunk(Size))
    handleSignals();
}

/// A column is a name, a form and a value that serves every item; or else an
/// address and its strides. Gives None, or the first failure and its index.
static py::object runBatch(const Code &Compiled,
                           const std::vector<py::tuple> &Columns,
                           const Extents &Shape, unsigned NumThreads) {
  Arguments Call(*Compiled.Kernel);
  std::vector<Extents> Strides;
  std::list<std::string> Names;
  for (const py::tuple &Column : Columns) {
    if (Column.size() == 2) {
      Call.addAddress(reinterpret_cast<char *>(Column[0].cast<uintptr_t>()));
      Strides.push_back(Column[1].cast<Extents>());
      continue;
    }
    const auto &Of = Column[1].cast<const Form &>();
    Call.add(Of, Column[2], {nullptr, Names.emplace_back(py::str(Column[0]))});
    Strides.insert(Strides.end(), Of.Kind == Form::Span ? 2 : 1,
                   Extents(Shape.size()));
  }

  Batch Work(Compiled, Call.getSlots(), Strides, Shape);
  {
    py::gil_scoped_release Unlocked;
    auto Job = [&] { Work.run(NumThreads); };
    if (Worker::fitsHere(Compiled.StackSize))
      Job();
    else
      Worker Elsewhere(Compiled.StackSize, Job);
  }
  Call.writeBack();
  if (Work.Interruption)
    throw *Work.Interruption;
  if (!Work.Error)
    return py::none();
  return py::make_tuple(Compiled.Kernel->makeError(Work.Error),
                        Work.End.load());
}

void sbf::python::bindBatches(py::module_ &Native) {
  Native.def("run_batch", runBatch);
}

//===- Batch.cpp - Runs a kernel over arrays, on several threads ----------===//
//
// Threads take chunks in order, and start none beyond a known failure. So every
// item before the first failure runs, whichever thread finds it. They are
// started for each batch that is long enough, which leaves none to a fork.
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"
#include "DenseArray.h"
#include "Worker.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Threading.h"

#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <mutex>

namespace py = pybind11;
using namespace sbf::python;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

using Extents = llvm::SmallVector<int64_t, 4>;

class Batch {
public:
  /// Runs the items from one up to another, and gives the or of their codes.
  using Runner = llvm::function_ref<uint32_t(int64_t, int64_t)>;

  Batch(const Code &Compiled, Runner RunItems, int64_t Count, bool CanRepeat)
      : End(Count), Compiled(Compiled), RunItems(RunItems),
        CanRepeat(CanRepeat) {}

  /// No threads means as many as there are processors. Raises what a signal's
  /// handler raises.
  void run(Arguments &Call, unsigned NumThreads);

  /// The first item that failed, if `Error` is not 0.
  std::atomic<int64_t> End;
  uint32_t Error = 0;

private:
  bool runChunk(int64_t Size);
  void handleSignals();
  void lead(unsigned NumThreads);

  const Code &Compiled;
  Runner RunItems;
  /// Whether running an item again would not show.
  bool CanRepeat;
  std::optional<py::error_already_set> Interruption;
  std::atomic<int64_t> Next = 0;
  std::mutex Failing;
  Clock::time_point LastSignalCheck = Clock::now();
};

} // namespace

/// Returns false if there was none left.
bool Batch::runChunk(int64_t Size) {
  int64_t First = Next.fetch_add(Size);
  int64_t Last = std::min<int64_t>(First + Size, End);
  if (First >= Last)
    return false;
  if (CanRepeat && !RunItems(First, Last))
    return true;
  for (; First != Last; ++First)
    if (uint32_t Code = RunItems(First, First + 1)) {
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

void Batch::lead(unsigned NumThreads) {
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
  if (!NumThreads)
    NumThreads = llvm::hardware_concurrency().compute_thread_count();
  int64_t Useful = Taken * ((End - Next) / Size) / WorthAThread;
  auto Help = [&] {
    while (runChunk(Size)) {
    }
  };
  std::list<Worker> Helpers;
  try {
    while (int64_t(Helpers.size()) + 1 < std::min<int64_t>(NumThreads, Useful))
      Helpers.emplace_back(Compiled.StackSize, Help);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch)
    // Fewer threads do the same work.
  }
  while (runChunk(Size))
    handleSignals();
}

void Batch::run(Arguments &Call, unsigned NumThreads) {
  {
    py::gil_scoped_release Unlocked;
    auto Job = [&] {
      lead(Compiled.Kernel->Types.HasEffects ? 1 : NumThreads);
    };
    if (Worker::fitsHere(Compiled.StackSize))
      Job();
    else
      Worker Elsewhere(Compiled.StackSize, Job);
  }
  Call.writeBack();
  if (Interruption)
    throw *Interruption;
}

/// Each slot of `Call` has a stride for each axis of `Shape`. Gives None, or
/// the first failure and its index.
static py::object runSlots(const Code &Compiled, Arguments &Call,
                           llvm::ArrayRef<Extents> Strides,
                           const Extents &Shape, unsigned NumThreads) {
  llvm::ArrayRef<char *> Slots = Call.getSlots();
  Extents Steps;
  for (const Extents &Each : Strides)
    Steps.push_back(Each.back());
  auto RunItems = [&](int64_t First, int64_t Last) {
    uint32_t Codes = 0;
    while (First != Last) {
      llvm::SmallVector<char *, 12> Row(Slots);
      int64_t Left = First;
      for (size_t Axis = Shape.size(); Axis--; Left /= Shape[Axis])
        for (auto [Address, Each] : llvm::zip(Row, Strides))
          Address += Left % Shape[Axis] * Each[Axis];
      int64_t Count =
          std::min(Last - First, Shape.back() - First % Shape.back());
      // Vectors are faster within cache lines, and large arrays start alike.
      constexpr int64_t Line = 64;
      if (int64_t Step = Steps.back(); Count > 4 * Line && Step > 0)
        if (int64_t Ahead =
                -reinterpret_cast<intptr_t>(Row.back()) & (Line - 1);
            Ahead >= Step)
          Count = Ahead / Step;
      Codes |= Compiled.Run(Row.data(), Steps.data(), Count);
      First += Count;
    }
    return Codes;
  };
  // Changes come in the order of a loop, and none after a failure.
  const Export &Kernel = *Compiled.Kernel;
  Batch Work(Compiled, RunItems, llvm::product_of(Shape),
             !Kernel.ChangesAny && !Kernel.Types.HasEffects);
  Work.run(Call, Kernel.ChangesAny ? 1 : NumThreads);
  if (!Work.Error)
    return py::none();
  return py::make_tuple(Compiled.Kernel->makeError(Work.Error),
                        Work.End.load());
}

static Extents toExtents(py::handle Numbers) {
  return Extents(llvm::ArrayRef(Numbers.cast<std::vector<int64_t>>()));
}

/// A column is a name, a form and a value that serves every item; or else an
/// address and its strides.
static py::object runBatch(const Code &Compiled,
                           const std::vector<py::tuple> &Columns,
                           const py::list &Axes, unsigned NumThreads) {
  Extents Shape = toExtents(Axes);
  Arguments Call(*Compiled.Kernel);
  std::vector<Extents> Strides;
  std::list<std::string> Names;
  for (const py::tuple &Column : Columns) {
    if (Column.size() == 2) {
      Call.addAddress(reinterpret_cast<char *>(Column[0].cast<uintptr_t>()));
      Strides.push_back(toExtents(Column[1]));
      continue;
    }
    const auto &Of = Column[1].cast<const Form &>();
    Call.add(Of, Column[2], {nullptr, Names.emplace_back(py::str(Column[0]))});
    Strides.insert(Strides.end(), Of.Kind == Form::Span ? 2 : 1,
                   Extents(Shape.size()));
  }

  return runSlots(Compiled, Call, Strides, Shape, NumThreads);
}

/// Most batches are of numbers in contiguous arrays of one shape, and are too
/// short for all that batch.py does. Gives None for any other, and else the
/// results and what `runSlots` gives.
static py::object runDense(const Export &Kernel, py::handle Load,
                           const py::list &Bound, py::object Out,
                           unsigned NumThreads) {
  std::list<DenseArray> Arrays;
  auto View = [&](py::handle Value, const Form &Of) {
    return Arrays.emplace_back().open(Value, Of) &&
           Arrays.back().getShape() == Arrays.front().getShape();
  };
  const Form &Result = *Kernel.Types.Result;
  py::tuple Slots(Bound.size() + 1);
  Arguments Call(Kernel);
  llvm::SmallVector<Extents, 8> Strides;
  for (auto [Position, Each] : llvm::enumerate(Kernel.Types.Parameters)) {
    py::handle Value = Bound[Position];
    if (!DenseArray::canHold(*Each.Of))
      return py::none();
    bool IsSingle = PyLong_Check(Value.ptr()) || PyFloat_Check(Value.ptr());
    if (IsSingle)
      Call.add(*Each.Of, Value, {nullptr, Each.Name});
    else if (View(Value, *Each.Of))
      Call.addAddress(Arrays.back().begin());
    else
      return py::none();
    Strides.push_back({IsSingle ? 0 : int64_t(*Each.Of->Size)});
    Slots[Position] = py::make_tuple(Strides.back().front(), py::none());
  }
  if (Arrays.empty() || !DenseArray::canHold(Result))
    return py::none();
  if (Out.is_none())
    Out = DenseArray::allocate(Arrays.front().getShape(), Result);
  if (!View(Out, Result) || !Arrays.back().isWritable() ||
      llvm::any_of(llvm::drop_end(Arrays), [&](const DenseArray &Input) {
        return Input.overlaps(Arrays.back());
      }))
    return py::none();
  Call.addAddress(Arrays.back().begin());
  Strides.push_back({int64_t(*Result.Size)});
  Slots[Bound.size()] = py::make_tuple(*Result.Size, *Result.Size);
  Extents Flat = {llvm::product_of(Arrays.front().getShape())};
  return py::make_tuple(Out, runSlots(Load(Slots).cast<const Code &>(), Call,
                                      Strides, Flat, NumThreads));
}

/// `Compiled` runs one group of a compute kernel.
static void runGroups(const Code &Compiled, const py::list &Bound,
                      unsigned NumAxes, unsigned NumThreads) {
  const Export &Kernel = *Compiled.Kernel;
  Arguments Call(Kernel);
  for (auto [Position, Each] : llvm::enumerate(Kernel.Types.Parameters))
    Call.add(*Each.Of, Bound[Position], {nullptr, Each.Name});
  llvm::ArrayRef<char *> Slots = Call.getSlots();
  llvm::SmallVector<uint32_t> Counts;
  int64_t Total = 1;
  for (const char *Slot : Slots.take_front(NumAxes)) {
    Counts.push_back(llvm::support::endian::read32le(Slot));
    if (llvm::MulOverflow<int64_t>(Total, Counts.back(), Total))
      raise(PyExc_OverflowError, Kernel.Types.Name + "() has too many groups");
  }

  auto RunGroup = [&](int64_t Number, int64_t) {
    llvm::SmallVector<uint32_t> Position(NumAxes);
    llvm::SmallVector<char *, 12> All;
    for (auto [Own, Count] : llvm::zip(Position, Counts)) {
      Own = std::exchange(Number, Number / Count) % Count;
      All.push_back(reinterpret_cast<char *>(&Own));
    }
    llvm::append_range(All, Slots);
    return Compiled.Run(All.data(), nullptr, 1);
  };
  Batch Work(Compiled, RunGroup, Total, /*CanRepeat=*/false);
  Work.run(Call, NumThreads);
  if (Work.Error)
    Kernel.raiseError(Work.Error);
}

void sbf::python::bindBatches(py::module_ &Native) {
  Native.def("run_batch", runBatch);
  Native.def("run_dense", runDense);
  Native.def("run_groups", runGroups);
}

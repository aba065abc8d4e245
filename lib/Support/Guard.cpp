//===- Guard.cpp - Survives what a job does to its thread -----------------===//

#include "Support/Guard.h"

#include "llvm/Support/CrashRecoveryContext.h"

#include <csignal>
#include <cstring>
#include <mutex>
#include <pthread.h>

using namespace llvm;

namespace {

/// A job, and how it ended.
struct Attempt {
  function_ref<void()> Job;
  std::string FatalError = "";
  bool IsOutOfMemory = false;
  bool IsOutOfStack = false;
  bool HasFinished = false;
  int ExitCode = 0;
  /// An address in the first frame of the job's stack.
  const char *StackTop = nullptr;
};

} // namespace

/// LLVM and MLIR recurse over deep expressions and long chains of blocks.
constexpr size_t StackSize = 256 << 20;

static thread_local Attempt *Running;
static std::new_handler OuterNewHandler;
static struct sigaction RecoverFromFault;

static void stopOnFatalError(void *, const char *Reason, bool) {
  if (!Running) {
    errs() << "sbf: error: " << Reason << '\n';
    return;
  }
  Running->FatalError = Reason;
  CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

static void stopOutOfMemory() {
  if (!Running)
    return OuterNewHandler ? OuterNewHandler() : std::__throw_bad_alloc();
  Running->IsOutOfMemory = true;
  CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

static void stopOnFault(int Signal, siginfo_t *Fault, void *) {
  if (Running) {
    constexpr size_t Margin = 1 << 20;
    size_t Depth = reinterpret_cast<uintptr_t>(Running->StackTop) -
                   reinterpret_cast<uintptr_t>(Fault->si_addr);
    Running->IsOutOfStack =
        Depth > StackSize - Margin && Depth < StackSize + Margin;
  }
  RecoverFromFault.sa_handler(Signal);
}

static void installHandlers() {
  CrashRecoveryContext::Enable();
  install_fatal_error_handler(stopOnFatalError);
  install_bad_alloc_error_handler([](auto...) {
    stopOutOfMemory();
    std::__throw_bad_alloc();
  });
  OuterNewHandler = std::set_new_handler(stopOutOfMemory);

  // LLVM's own handler would run on the stack that has overflowed.
  struct sigaction OnFault = {};
  OnFault.sa_sigaction = stopOnFault;
  OnFault.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &OnFault, &RecoverFromFault);
}

static void *runAttempt(void *Argument) {
  char SignalStack[1 << 16];
  stack_t Spare = {SignalStack, 0, sizeof SignalStack}, Earlier;
  sigaltstack(&Spare, &Earlier);

  CrashRecoveryContext Recovery;
  Running = static_cast<Attempt *>(Argument);
  Running->StackTop = SignalStack;
  Running->HasFinished = Recovery.RunSafely(Running->Job);
  Running->ExitCode = Recovery.RetCode;
  Running = nullptr;

  sigaltstack(&Earlier, nullptr);
  return nullptr;
}

Error sbf::runGuarded(function_ref<void()> Job) {
  if (Running) {
    Job();
    return Error::success();
  }
  static std::once_flag Once;
  std::call_once(Once, installHandlers);

  // llvm::thread would end the process if there were no room for the stack.
  Attempt Current{Job};
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  pthread_t Thread;
  if (pthread_create(&Thread, &Attributes, runAttempt, &Current))
    Current.IsOutOfMemory = true;
  else
    pthread_join(Thread, nullptr);
  pthread_attr_destroy(&Attributes);

  if (Current.HasFinished)
    return Error::success();
  if (Current.IsOutOfMemory)
    return createStringError("the compiler has run out of memory");
  if (Current.IsOutOfStack)
    return createStringError("the input is nested too deeply");
  return createStringError(
      "internal compiler error; please report it with the input: " +
      (Current.FatalError.empty() ? strsignal(Current.ExitCode - 128)
                                  : Current.FatalError));
}

//===- Worker.h - A thread with enough stack for a kernel -------*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_WORKER_H
#define SBF_PYTHON_NATIVE_WORKER_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <new>
#include <pthread.h>

namespace sbf::python {

/// Runs a job, and waits for it when it is destroyed. LLVM's threads would end
/// the process where this one throws `std::bad_alloc`.
class Worker {
public:
  Worker(uint64_t Frames, llvm::function_ref<void()> Job) : Job(Job) {
    constexpr uint64_t Usual = 1 << 20;
    pthread_attr_t Settings;
    pthread_attr_init(&Settings);
    pthread_attr_setstacksize(&Settings, Frames + Usual);
    auto Start = [](void *Self) -> void * {
      static_cast<Worker *>(Self)->Job();
      return nullptr;
    };
    int Failure = pthread_create(&Thread, &Settings, Start, this);
    pthread_attr_destroy(&Settings);
    if (Failure)
      throw std::bad_alloc();
  }
  Worker(const Worker &) = delete;
  ~Worker() { pthread_join(Thread, nullptr); }

  /// Whether this thread's own stack has room for `Frames` bytes of variables.
  static bool fitsHere(uint64_t Frames) {
    constexpr uint64_t Negligible = 1 << 10, Margin = 64 << 10;
    if (Frames <= Negligible)
      return true;
    static thread_local const uintptr_t Bottom = findBottomOfStack();
    auto Here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    return Here > Bottom && Here - Bottom > Frames + Margin;
  }

private:
  static uintptr_t findBottomOfStack() {
    pthread_attr_t Settings;
    if (pthread_getattr_np(pthread_self(), &Settings))
      return UINTPTR_MAX;
    void *Bottom;
    size_t Size;
    pthread_attr_getstack(&Settings, &Bottom, &Size);
    pthread_attr_destroy(&Settings);
    return reinterpret_cast<uintptr_t>(Bottom);
  }

  llvm::function_ref<void()> Job;
  pthread_t Thread;
};

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_WORKER_H

#include "runtime/os/pool.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/arch/arch.h"

namespace {

// A worker outlasts the gap between two kernels awake, and sleeps through that between two calls.
constexpr int kPausesPerYield = 64;
constexpr int kYieldsBeforeSleep = 256;

// libstdc++ is not ours to link, so these stand in for std::atomic.
int32_t Load(const int32_t& word) { return __atomic_load_n(&word, __ATOMIC_SEQ_CST); }
void Store(int32_t& word, int32_t value) { __atomic_store_n(&word, value, __ATOMIC_SEQ_CST); }
void Add(int32_t& word, int32_t value) { __atomic_fetch_add(&word, value, __ATOMIC_SEQ_CST); }
bool Replace(int32_t& word, int32_t from, int32_t to) {
  return __atomic_compare_exchange_n(&word, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

// Whether `done` came true while spinning.
template <typename Predicate>
bool SpinUntil(Predicate done) {
  for (int yields = 0; yields < kYieldsBeforeSleep; ++yields) {
#pragma nounroll
    for (int pauses = 0; pauses < kPausesPerYield; ++pauses) {
      if (done()) return true;
      sylvite::arch::Pause();
    }
    sched_yield();
  }
  return false;
}

struct Pool {
  // Sleeps until `done`. Whoever makes that true calls Wake next.
  template <typename Predicate>
  void Await(Predicate done) {
    if (SpinUntil(done)) return;
    pthread_mutex_lock(&mutex);
    Add(sleepers, 1);
    while (!done()) pthread_cond_wait(&changed, &mutex);
    Add(sleepers, -1);
    pthread_mutex_unlock(&mutex);
  }

  // A forked child has the pool's memory and none of its threads, which may have held the mutex.
  // Its calls do their own tasks, and so never have to wait.
  bool IsInherited() const { return getpid() != process; }

  void Wake() {
    if (Load(sleepers) == 0 || IsInherited()) return;
    pthread_mutex_lock(&mutex);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
  }

  // The job is read only after a claim, and cannot change until that task has finished.
  void RunTasks() {
    for (int32_t left = Load(unclaimed); left > 0; left = Load(unclaimed)) {
      if (!Replace(unclaimed, left, left - 1)) continue;
      task(closure, count - left);
      Add(unfinished, -1);
      if (Load(unfinished) == 0) Wake();
    }
  }

  sylvite_task task;
  void* closure;
  int32_t count;

  int32_t unclaimed;
  int32_t unfinished;
  int32_t busy;
  int32_t stopping;
  int32_t sleepers;
  pthread_mutex_t mutex;
  pthread_cond_t changed;

  pid_t process;
  int worker_count;
  pthread_t* workers;
};

void* Work(void* argument) {
  Pool& pool = *static_cast<Pool*>(argument);
  while (Load(pool.stopping) == 0) {
    pool.RunTasks();
    pool.Await([&] { return Load(pool.unclaimed) > 0 || Load(pool.stopping) != 0; });
  }
  return nullptr;
}

void ParallelFor(void* argument, sylvite_task task, void* closure, int32_t count) {
  Pool& pool = *static_cast<Pool*>(argument);
  // Contexts may share a pool. A caller that finds it taken does its own work.
  if (!Replace(pool.busy, 0, 1)) {
    for (int32_t i = 0; i < count; ++i) task(closure, i);
    return;
  }
  pool.task = task;
  pool.closure = closure;
  pool.count = count;
  Store(pool.unfinished, count);
  Store(pool.unclaimed, count);
  pool.Wake();
  pool.RunTasks();
  pool.Await([&] { return Load(pool.unfinished) == 0; });
  Store(pool.busy, 0);
}

void Destroy(Pool* pool) {
  if (pool->IsInherited()) return free(pool);
  Store(pool->stopping, 1);
  pool->Wake();
  for (int i = 0; i < pool->worker_count; ++i) pthread_join(pool->workers[i], nullptr);
  pthread_cond_destroy(&pool->changed);
  pthread_mutex_destroy(&pool->mutex);
  free(pool);
}

}  // namespace

int SylvitePoolStart(sylvite_context* context, int threads) {
  if (context == nullptr || threads < 1) return EINVAL;
  auto* pool = static_cast<Pool*>(calloc(1, sizeof(Pool) + threads * sizeof(pthread_t)));
  if (pool == nullptr) return ENOMEM;
  pool->workers = reinterpret_cast<pthread_t*>(pool + 1);
  pool->process = getpid();
  pthread_mutex_init(&pool->mutex, nullptr);
  pthread_cond_init(&pool->changed, nullptr);
  for (; pool->worker_count < threads - 1; ++pool->worker_count) {
    if (const int error = pthread_create(&pool->workers[pool->worker_count], nullptr, Work, pool)) {
      Destroy(pool);
      return error;
    }
  }
  context->parallel_for = ParallelFor;
  context->pool = pool;
  context->threads = threads;
  return 0;
}

void SylvitePoolStop(sylvite_context* context) {
  if (context == nullptr || context->parallel_for != ParallelFor) return;
  Destroy(static_cast<Pool*>(context->pool));
  context->parallel_for = nullptr;
  context->pool = nullptr;
  context->threads = 1;
}

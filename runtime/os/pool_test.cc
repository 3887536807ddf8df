#include "runtime/os/pool.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <ctime>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace {

class PoolTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(SylvitePoolStart(&context, 3), 0); }
  void TearDown() override { SylvitePoolStop(&context); }

  void RunJobs(int jobs) const {
    for (int job = 0; job < jobs; ++job) {
      std::vector<int> runs(1 + job % 3);
      const auto task = [](void* counts, int32_t i) { ++static_cast<int*>(counts)[i]; };
      context.parallel_for(context.pool, task, runs.data(), static_cast<int32_t>(runs.size()));
      ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
    }
  }

  sylvite_context context = sylvite_make_context(nullptr, 0);
};

TEST_F(PoolTest, RunsEachTaskOnce) { RunJobs(5000); }

TEST_F(PoolTest, CallersMayShareIt) {
  std::thread other([&] { RunJobs(2000); });
  RunJobs(2000);
  other.join();
}

// No task can finish until all have begun, so every worker must wake.
TEST_F(PoolTest, SleepingWorkersWake) {
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::atomic<int> begun = 0;
    const auto task = [](void* closure, int32_t) {
      auto& count = *static_cast<std::atomic<int>*>(closure);
      for (++count; count < 3;) std::this_thread::yield();
    };
    context.parallel_for(context.pool, task, &begun, 3);
    EXPECT_EQ(begun, 3);
  }
}

TEST_F(PoolTest, IdleWorkersUseNoCpu) {
  RunJobs(10);
  // However slow the machine, spinning ends, and then a quiet spell comes.
  bool quiet = false;
  for (int spell = 0; spell < 100 && !quiet; ++spell) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    quiet = std::clock() - before < CLOCKS_PER_SEC / 1000;
  }
  EXPECT_TRUE(quiet);
}

TEST_F(PoolTest, AForkedChildRunsJobsAndStopsIt) {
  RunJobs(10);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);  // A hang ends in a signal.
    RunJobs(10);
    SylvitePoolStop(&context);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  RunJobs(10);
}

TEST_F(PoolTest, StopsToOneThreadAndRefusesNone) {
  SylvitePoolStop(&context);
  EXPECT_EQ(SylvitePoolStart(&context, 0), EINVAL);
  EXPECT_EQ(context.threads, 1);
  EXPECT_EQ(context.parallel_for, nullptr);
}

}  // namespace

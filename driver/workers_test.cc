#include "driver/workers.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <map>
#include <stdexcept>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/ADT/ScopeExit.h"
#include "support/error.h"

namespace sylvite {
namespace {

TEST(Workers, ReportResultsExceptionsAndCrashes) {
  const auto work = [](size_t i) {
    if (i == 1) throw std::runtime_error("no good");
    if (i == 2) std::raise(SIGTERM);
    return std::string(i * 100'000, 'x');  // More than a pipe holds.
  };
  std::map<size_t, WorkResult> results;
  RunInWorkers(9, work, [&](size_t i, WorkResult result) { results[i] = std::move(result); });

  ASSERT_EQ(results.size(), 9U);
  EXPECT_EQ(results[1].bytes, "no good");
  EXPECT_EQ(results[2].bytes, "Terminated");
  for (const auto& [i, result] : results) {
    EXPECT_EQ(result.succeeded, i != 1 && i != 2);
    if (result.succeeded) EXPECT_EQ(result.bytes, work(i));
  }
}

TEST(Workers, EndWhenTheCallerGivesUp) {
  const auto work = [](size_t i) {
    if (i > 0) pause();
    return std::string();
  };
  EXPECT_THROW(RunInWorkers(4, work, [](size_t, const WorkResult&) { throw std::range_error(""); }),
               std::range_error);
}

TEST(Workers, EndWhenTheCallerIsKilled) {
  // An orphan then becomes this process's child.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) {
    const auto work = [](size_t) {
      kill(getppid(), SIGKILL);
      sleep(20);
      return std::string();
    };
    RunInWorkers(1, work, [](size_t, const WorkResult&) {});
    _exit(0);
  }
  for (int process = 0; process < 2; ++process) {
    int status = 0;
    ASSERT_GT(wait(&status), 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  }
}

TEST(Workers, SayWhyTheyCannotStart) {
  const auto without_files = [] {
    rlimit usual = {};
    getrlimit(RLIMIT_NOFILE, &usual);
    const auto restore = llvm::make_scope_exit([&] { setrlimit(RLIMIT_NOFILE, &usual); });
    const rlimit none = {0, usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    RunInWorkers(1, [](size_t) { return ""; }, [](size_t, const WorkResult&) {});
  };
  EXPECT_THAT(without_files, testing::ThrowsMessage<UserError>(testing::HasSubstr(
                                 "cannot start a worker process: Too many open files")));
}

}  // namespace
}  // namespace sylvite

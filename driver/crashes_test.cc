#include "driver/crashes.h"

#include <gtest/gtest.h>
#include <llvm/Support/ErrorHandling.h>

#include <csignal>

namespace sylvite {
namespace {

using testing::ExitedWithCode;

TEST(CrashesDeathTest, AreReportedAsOurBug) {
  EXPECT_EXIT((ReportCrashes(70), std::raise(SIGSEGV)), ExitedWithCode(70),
              "internal error: Sylvite crashed");
  EXPECT_EXIT((ReportCrashes(70), llvm::report_fatal_error("cannot select")), ExitedWithCode(70),
              "internal error: cannot select");
  EXPECT_EXIT((ReportCrashes(70), StopReportingCrashes(), std::raise(SIGILL)),
              testing::KilledBySignal(SIGILL), "");
}

}  // namespace
}  // namespace sylvite

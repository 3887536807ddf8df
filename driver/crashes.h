#pragma once

namespace sylvite {

// From now on a crash, or a fatal error in LLVM, ends this process with a message and `status`, and
// a file that grows past the user's limit is an error in writing it.
void ReportCrashes(int status);

// For a child, whose parent reports how it ended.
void StopReportingCrashes();

}  // namespace sylvite

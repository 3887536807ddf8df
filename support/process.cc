#include "support/process.h"

#include <llvm/Support/Program.h>

#include "support/error.h"
#include "support/files.h"

namespace sylvite {

ProcessResult RunProcess(const std::vector<std::string>& command, std::string_view input) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program) throw UserError("this needs {} on the PATH", command.front());
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  const TemporaryFolder folder;
  const std::string in = folder.Write("in", input);
  const std::string out = folder / "out";
  const std::string err = folder / "err";
  std::string reason;
  bool not_started = false;
  const int status =
      llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                {llvm::StringRef(in), llvm::StringRef(out), llvm::StringRef(err)},
                                0, 0, &reason, &not_started);
  if (not_started) throw UserError("cannot start {}: {}", command.front(), reason);
  return {status, ReadFile(out), ReadFile(err) + reason};
}

}  // namespace sylvite

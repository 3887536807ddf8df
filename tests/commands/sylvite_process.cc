#include "tests/commands/sylvite_process.h"

#include <llvm/Support/Program.h>

#include "targets/files.h"

namespace sylvite {

Outcome RunSylvite(const std::vector<std::string>& arguments) {
  std::vector<llvm::StringRef> argv = {"driver/sylvite"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  const TemporaryFolder folder;
  const std::string out = folder / "out";
  const std::string err = folder / "err";
  const int status = llvm::sys::ExecuteAndWait(
      argv[0], argv, std::nullopt, {llvm::StringRef(), llvm::StringRef(out), llvm::StringRef(err)});
  return {status, ReadFile(out), ReadFile(err)};
}

}  // namespace sylvite

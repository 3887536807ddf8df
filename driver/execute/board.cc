#include "driver/execute/board.h"

#include <llvm/ADT/StringExtras.h>

#include <csignal>
#include <format>

#include "runtime/os/protocol.h"

namespace sylvite {
namespace {

constexpr int kSshFailed = 255;
constexpr int kWrongArch = 4;
// The shell says 126, which LLVM would take to mean that ssh itself had not started.
constexpr int kCannotExecute = 5;
constexpr int kIllegalInstruction = 128 + SIGILL;
constexpr int kKilled = 128 + SIGKILL;
// What follows it is ours, whatever the user's start-up files have printed.
constexpr std::string_view kMarker = "sylvite-answer\n";

// Sets m to the machine that programs are built for. A 32-bit system often has a 64-bit kernel.
constexpr std::string_view kFindMachine =
    "m=$(uname -m); case $m-$(getconf LONG_BIT 2>/dev/null) in *64-32) m=$m-32;; esac; ";

// `script` has no single quote. It is one line for `sh`, since the login shell can be any.
ProcessResult RunScript(const std::string& board, const std::string& script,
                        std::string_view input = "") {
  // Without these, ssh would wait for minutes or for ever on a board that has lost power.
  ProcessResult result = RunProcess(
      {"ssh", "-T", "-oConnectTimeout=20", "-oServerAliveInterval=10", "--", board,
       std::format("sh -c 'echo {}; {}'", llvm::StringRef(kMarker).trim().str(), script)},
      input);
  result.err = llvm::StringRef(result.err).trim().str();
  const size_t marker = result.out.find(kMarker);
  if (marker == std::string::npos)
    throw UserError("cannot run a shell on {}: {}", board, result.err);
  if (result.status == kSshFailed || result.status < 0) {
    throw UserError("the connection to {} was lost{}{}", board, result.err.empty() ? "" : ": ",
                    result.err);
  }
  result.out.erase(0, marker + kMarker.size());
  return result;
}

}  // namespace

WrongCpu::WrongCpu(const std::string& board, const Target& target, std::string_view why)
    : UserError("{} cannot run {} code: {}; choose another --target", board, target.name, why) {}

std::string ArchOfBoard(const std::string& board) {
  return llvm::StringRef(RunScript(board, std::format("{}echo $m", kFindMachine)).out).trim().str();
}

ProcessResult RunOnBoard(const std::string& board, const Target& target, std::string runner,
                         std::string_view request) {
  // One stream carries both, since a program ignores what follows it in its file.
  const std::string script = std::format(
      "{6}case $(uname -m) in {0}) ;; *) case $m in {0}) ;; *) printf %s $m; exit {1};; esac;; "
      "esac; "
      "d=$(mktemp -d) || exit {2}; clean() {{ rm -rf \"$d\"; }}; trap clean EXIT; "
      "trap \"exit {3}\" HUP INT PIPE TERM; "
      "cd \"$d\" && cat >runner && chmod +x runner && tail -c +{4} runner >request || exit {2}; "
      "./runner request reply && cat reply; s=$?; [ $s = 126 ] && s={5}; exit $s",
      llvm::join(target.isa.architecture->machines, "|"), kWrongArch, kRunnerLacksResources,
      kSshFailed, runner.size() + 1, kCannotExecute, kFindMachine);
  ProcessResult result = RunScript(board, script, runner.append(request));
  switch (result.status) {
    case kWrongArch:
      throw WrongCpu(board, target, "its CPU is " + result.out);
    case kIllegalInstruction:
      throw WrongCpu(board, target, "its CPU lacks an instruction");
    case kCannotExecute:
      throw UserError("{} runs no program from its temporary folder; set TMPDIR there", board);
    case kKilled:
      throw UserError("{} killed the model's process, most likely for lack of memory", board);
    case kRunnerLacksResources:
      throw UserError("on {}: {}", board, result.err);
    default:
      return result;
  }
}

}  // namespace sylvite

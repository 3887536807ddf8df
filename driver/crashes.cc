#include "driver/crashes.h"

#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <new>
#include <string_view>
#include <tuple>

namespace sylvite {
namespace {

constexpr std::array kCrashes = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

int crash_status = 0;

[[noreturn]] void Die(std::string_view reason) {
  for (const std::string_view part :
       std::array<std::string_view, 3>{"internal error: ", reason, "\n"}) {
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  }
  _exit(crash_status);
}

}  // namespace

void ReportCrashes(int status) {
  crash_status = status;
  // The crash may be that the stack has run out.
  static std::array<char, 1 << 16> spare_stack;
  const stack_t stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = [](int) { Die("Sylvite crashed; please report this, with the model"); };
  action.sa_flags = SA_ONSTACK;
  for (const int signal : kCrashes) sigaction(signal, &action, nullptr);
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { Die(reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  std::signal(SIGXFSZ, SIG_IGN);
}

void StopReportingCrashes() {
  for (const int signal : kCrashes) std::signal(signal, SIG_DFL);
  llvm::remove_fatal_error_handler();
}

}  // namespace sylvite

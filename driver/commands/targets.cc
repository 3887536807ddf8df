#include <format>
#include <iostream>

#include "driver/commands/commands.h"
#include "driver/execute/device.h"
#include "targets/target.h"

namespace sylvite {
namespace {

void PrintRows(std::span<const Target> rows, std::string_view kind, std::string_view about) {
  constexpr std::string_view kColumns = "{:<17}{:<15}{}\n";
  std::cout << std::format(kColumns, kind, "runs here", about);
  for (const Target& target : rows) {
    std::string_view runs = CanRun(target) ? "under QEMU" : "no";
    if (RunsNatively(target)) runs = &target == &ResolveTarget("host") ? "yes, as host" : "yes";
    std::cout << std::format(kColumns, target.name, runs, target.description);
  }
}

}  // namespace

int TargetsCommand(const Arguments& /*arguments*/) {
  PrintRows(AllTargets(), "target", "for");
  std::cout << '\n';
  PrintRows(AllCpus(), "CPU", "found in");
  return kExitOk;
}

}  // namespace sylvite

#include <format>
#include <iostream>

#include "driver/commands/commands.h"
#include "driver/device.h"
#include "targets/target.h"

namespace sylvite {

int TargetsCommand(const Arguments& /*arguments*/) {
  constexpr std::string_view kColumns = "{:<16}{:<18}{}\n";
  std::cout << std::format(kColumns, "target", "runs here", "for");
  for (const Target& target : AllTargets()) {
    std::string_view runs = CanRun(target) ? "under QEMU" : "no";
    if (RunsNatively(target)) runs = &target == &ResolveTarget("host") ? "yes, as host" : "yes";
    std::cout << std::format(kColumns, target.name, runs, target.description);
  }
  return kExitOk;
}

}  // namespace sylvite

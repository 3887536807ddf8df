#include "driver/execute/qemu.h"

#include <algorithm>
#include <filesystem>
#include <format>

#include "driver/execute/firmware.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"
#include "support/error.h"
#include "support/process.h"
#include "support/runfiles.h"

namespace sylvite {
namespace {

// Whether it knows the settings of Isa::later_qemu_cpu.
bool IsLater(const std::string& program) {
  const std::string printed = RunProcess({program, "--version"}).out;
  const auto is_in_number = [](char c) { return llvm::isDigit(c) || c == '.'; };
  llvm::VersionTuple version;
  return !version.tryParse(
             llvm::StringRef(printed).split("version ").second.take_while(is_in_number)) &&
         version >= llvm::VersionTuple(8, 1);
}

}  // namespace

std::string QemuName(const Target& target) {
  return std::string(target.isa.architecture->emulator);
}

std::vector<std::string> QemuCommand(const Target& target, const RunOptions& options,
                                     const std::string& runner, bool counts_work) {
  const bool boots = target.isa.board != nullptr;
  const std::string cpu =
      options.qemu_cpu.empty() ? std::string(target.isa.qemu_cpu) : options.qemu_cpu;
  if (cpu.empty() && !boots) {
    throw UserError("this machine cannot run {} code, and QEMU cannot emulate it", target.name);
  }
  const auto program = llvm::sys::findProgramByName(QemuName(target));
  if (!program) {
    throw UserError("running {} code needs {} on the PATH; Debian's package is {}", target.name,
                    QemuName(target), target.isa.architecture->emulator_package);
  }
  std::vector<std::string> command =
      boots ? BootOptions(target, runner) : std::vector<std::string>{"-cpu", cpu, runner};
  if (const std::string_view more = target.isa.later_qemu_cpu;
      !more.empty() && options.qemu_cpu.empty() && IsLater(*program))
    std::ranges::find(command, "-cpu")[1] += more;
  command.insert(command.begin(), std::filesystem::absolute(*program));
  if (!counts_work) return command;
  if (options.threads != 1) throw UserError("under QEMU, work is counted on one thread only");
  // A comma in an option's value is written twice.
  const std::string path = std::filesystem::absolute(FindRunfile("driver/execute/work_plugin.so"));
  std::string plugin = "file=" + llvm::join(llvm::split(path, ','), ",,");
  if (const size_t vlen = cpu.find(",vlen="); vlen != std::string::npos) {
    plugin += cpu.substr(vlen, cpu.find(',', vlen + 1) - vlen);
  }
  if (boots) plugin += std::format(",mark={}", MarkAddress(target));
  command.insert(command.begin() + 1, {"-plugin", plugin});
  return command;
}

void RequirePlugins(const Target& target, std::string_view printed) {
  for (const llvm::StringRef line : llvm::split(printed, '\n')) {
    if (!line.contains("plugin")) continue;
    throw UserError(
        "counting work needs a QEMU that loads plugins, such as Debian 12's or "
        "conda-forge's, and the {} on the PATH says: {}",
        QemuName(target), line.str());
  }
}

}  // namespace sylvite

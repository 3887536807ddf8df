#include "driver/commands/options.h"

#include <algorithm>
#include <iostream>
#include <ranges>

#include "driver/execute/board.h"
#include "driver/report/text.h"
#include "support/files.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// A model with nothing in it still checks the CPU.
const Target& BestTargetOf(const std::string& board) {
  const std::string arch = ArchOfBoard(board);
  for (const Target& target : AllTargets() | std::views::reverse) {
    if (std::ranges::count(target.isa.architecture->machines, arch) == 0) continue;
    try {
      Executable(Compile(Graph(), {.target = &target})).Run({}, {.board = board});
      return target;
    } catch (const WrongCpu&) {
      continue;
    }
  }
  throw UserError("{} runs none of the targets: its CPU is {}", board, Escape(arch));
}

}  // namespace

void Warn(const std::string& message) { std::cerr << PrefixLines("warning: ", message); }

std::vector<const Target*> TargetsOf(const Arguments& arguments) {
  std::vector<const Target*> targets;
  for (const std::string& name : arguments.targets) {
    const bool asks_board = name == "host" && !arguments.board.empty();
    targets.push_back(asks_board ? &BestTargetOf(arguments.board) : &ResolveTarget(name));
    if (!targets.back()->isa.architecture->is_microcontroller) continue;
    for (const auto& [is_asked, what] : {std::pair(arguments.emit == "shared", "--emit shared"),
                                         {!arguments.board.empty(), "--on"},
                                         {arguments.os == "android", "--os android"},
                                         {arguments.threads > 1, "--threads"}}) {
      if (is_asked)
        throw UserError("{} needs an operating system, and {} is a microcontroller", what, name);
    }
  }
  return targets;
}

CompileOptions CompileOptionsOf(const Arguments& arguments, const Target& target) {
  CompileOptions options = {
      .target = &target,
      .system = arguments.os == "android" ? System::kAndroid : System::kLinux,
      .progress = true,
      .profile = arguments.profile,
      .warn = Warn,
      .for_size = arguments.optimize == "size",
      .precision = arguments.precision == "f16" ? Precision::kF16 : Precision::kF32,
      .small_weights = arguments.import.weights.has_value(),
      .max_workspace = arguments.max_workspace,
      .max_flash = arguments.max_flash,
      .reuses_inputs = arguments.reuses_inputs,
      .is_executed = arguments.executes,
      .threads = arguments.threads};
  if (const std::string& path = arguments.schedule_file; !path.empty()) {
    const ScheduleFile file = ParseScheduleFile(ReadFile(path), path);
    if (const auto section = file.find(std::string(target.name)); section != file.end()) {
      options.schedules = section->second;
    } else {
      Warn(std::format("{} has no schedules for {}", path, target.name));
    }
  }
  return options;
}

RunOptions RunOptionsOf(const Arguments& arguments) {
  return {.threads = arguments.threads, .seed = arguments.seed, .board = arguments.board};
}

}  // namespace sylvite

#include "tests/library/workbench.h"

#include <sys/wait.h>

#include <cstdlib>
#include <format>
#include <sstream>

#include "driver/execute/device.h"
#include "gtest/gtest.h"
#include "support/runfiles.h"

namespace sylvite {

std::string Workbench::Triple() const {
  const std::string_view name = target_.isa.architecture->name;
  return name == "armv7" ? "arm-linux-gnueabihf" : std::format("{}-linux-gnu", name);
}

int Workbench::Shell(const std::string& command) const {
  const int status =
      std::system(std::format("cd '{}' && {}", (folder / "").string(), command).c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::string Workbench::OutputOf(const std::string& command) const {
  EXPECT_EQ(Shell(command + " > output"), 0) << command;
  return ReadFile(folder / "output");
}

void Workbench::Build(const std::string& source, const std::string& flags) const {
  for (const std::string& file : {source, std::string("bare_start.h")}) {
    folder.Write(file, ReadFile(FindRunfile("tests/library/" + file)));
  }
  EXPECT_EQ(Shell(std::format("{}-gcc -std=c99 -pedantic -Wall -Werror -O1 "
                              "-Wl,--fatal-warnings {} {} -o program",
                              Triple(), source, flags)),
            0);
}

int Workbench::Run(std::string_view qemu_cpu) const {
  if (qemu_cpu.empty() && RunsNatively(target_)) return Shell("./program > printed");
  return Shell(std::format("{} -L /usr/{} -cpu {} ./program > printed",
                           target_.isa.architecture->emulator, Triple(),
                           qemu_cpu.empty() ? target_.isa.qemu_cpu : qemu_cpu));
}

int Workbench::BuildAndRun(const std::string& source, const std::string& flags) const {
  Build(source, flags);
  return Run("");
}

Painting Workbench::Paint(Graph graph, CompileOptions options, const std::string& linking) const {
  options.name = "painted";
  options.target = &target_;
  WriteLibrary(Compile(std::move(graph), options), folder / "");
  Build("paint.c", linking + " libpainted.a");
  return PaintOn("");
}

Painting Workbench::PaintOn(std::string_view qemu_cpu) const {
  Painting found = {.status = Run(qemu_cpu)};
  std::istringstream(ReadFile(folder / "printed")) >> found.target >> found.hash >>
      found.workspace_used >> found.workspace_stated >> found.stack_used >> found.stack_stated;
  return found;
}

}  // namespace sylvite

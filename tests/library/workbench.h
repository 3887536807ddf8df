#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "driver/compile.h"
#include "support/files.h"
#include "targets/target.h"

namespace sylvite {

// What paint.c finds.
struct Painting {
  int status = 0;
  std::string target;
  uint32_t hash = 0;
  int64_t workspace_used = 0, workspace_stated = 0, stack_used = 0, stack_stated = 0;
};

// A folder in which the C programs here are built, by Debian's gcc and GNU ld, and run.
class Workbench {
 public:
  explicit Workbench(const Target& target) : target_(target) {}

  // What the names of Debian's tools for the target start with.
  std::string Triple() const;

  // These give the exit status.
  int Shell(const std::string& command) const;
  int BuildAndRun(const std::string& source, const std::string& flags) const;

  // What a command prints. It must succeed.
  std::string OutputOf(const std::string& command) const;

  // Compiles the model for the target, links it into paint.c, and runs that.
  Painting Paint(Graph graph, CompileOptions options = {},
                 const std::string& linking = "-static") const;
  // Runs it again, under QEMU.
  Painting PaintOn(std::string_view qemu_cpu) const;

  const TemporaryFolder folder;

 private:
  void Build(const std::string& source, const std::string& flags) const;
  int Run(std::string_view qemu_cpu) const;

  const Target& target_;
};

}  // namespace sylvite

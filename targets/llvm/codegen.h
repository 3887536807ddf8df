#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "targets/target.h"

namespace llvm {
class Module;
}

namespace sylvite {

enum class CodeFormat : uint8_t { kObject, kAssembly };

// Stack sizes hold for scalable vectors of up to this many bits.
inline constexpr int64_t kStackVlen = 1024;

struct MachineCode {
  std::string bytes;
  // The most that a call of any of its functions takes.
  int64_t stack_bytes = 0;
};

// Which CPUs the code must run on.
enum class FeatureLevel : uint8_t {
  kTarget,
  kBaseline,  // Every CPU of the architecture, for code that runs before the CPU is checked.
};

// Every feature that the target's code may use, as LLVM spells it.
std::vector<std::string> FeaturesOf(const Target& target);

int PointerBytes(const Target& target);

// Gives the module and its functions the target's triple, data layout, CPU and features.
void Retarget(llvm::Module& module, const Target& target, FeatureLevel level);

// Runs a pass pipeline, spelt as for `opt -passes`, on a retargeted module.
void Optimize(llvm::Module& module, const Target& target, const std::string& pipeline);

// Position-independent code for a retargeted module. Multiplies and adds are never fused.
// A function of another module is taken to need `outside_stack_bytes`.
MachineCode EmitCode(llvm::Module& module, const Target& target, CodeFormat format,
                     int64_t outside_stack_bytes = 0);

}  // namespace sylvite

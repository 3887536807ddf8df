#pragma once

namespace llvm {
class Function;
}

namespace sylvite {

// On RISC-V Halide emits llvm.vp.* for everything, which the optimiser leaves alone, so that
// accumulators stay in memory. This puts plain fixed-width instructions in their place, which are
// right at every VLEN from the target's least. A scalable vector is not, and is an InternalError.
void UsePlainVectors(llvm::Function& kernel);

}  // namespace sylvite

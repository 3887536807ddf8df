#pragma once

namespace llvm {
class Function;
}

namespace sylvite {

// Replaces each llvm.fma, for a CPU that has none. The product stays exact, which the math
// functions rely on, but in rare cases the sum is one unit in the last place off.
void EmulateFma(llvm::Function& kernel);

}  // namespace sylvite

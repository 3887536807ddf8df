#pragma once

namespace llvm {
class Function;
}

namespace sylvite {

// Turns both spellings of kernel_bitcode.h into llvm.fma. A site that stayed would round twice, so
// one that is not understood is an InternalError.
void RestoreFma(llvm::Function& kernel, bool has_real_f64);

}  // namespace sylvite

#pragma once

// Forms of a kernel's IR from which LLVM selects better instructions. None changes a result.

namespace llvm {
class Function;
}

namespace sylvite {

// Names vwmacc for each sum and product of 16-bit integers. Of several that share a factor, LLVM
// finds only one.
void UseRvvWideningMultiplyAdds(llvm::Function& kernel, int min_vlen);

// Repeats each splat in the blocks that use it, where a multiplication can take it from a lane.
void SinkSplats(llvm::Function& kernel);

// Makes a comparison with a bound and the choice of that bound one minimum or maximum, for a CPU
// on which those keep NaN.
void UseMinimumAndMaximum(llvm::Function& kernel);

// Gives each register's part of a choice between floats a condition of its own. Without mask
// registers, LLVM would pack the comparisons' results into bytes and unpack them again.
void SplitWideChoices(llvm::Function& kernel, int vector_bytes);

}  // namespace sylvite

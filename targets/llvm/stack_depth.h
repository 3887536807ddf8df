#pragma once

#include <cstdint>
#include <unordered_map>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace sylvite {

using FrameSizes = std::unordered_map<const llvm::Function*, int64_t>;

// Marks a function that LLVM may call from any other, where the IR shows no call: memcpy, or
// arithmetic that the CPU lacks. One helper may call another only where its IR shows that.
inline constexpr const char* kHelperAttribute = "sylvite-helper";

// The frames of the module's deepest chain of calls, added up. A function that it only declares
// takes `outside_bytes`. Throws InternalError if calls can recur, since then there is no bound.
int64_t StackDepth(const llvm::Module& module, const FrameSizes& frames, int64_t outside_bytes);

}  // namespace sylvite

#include "runtime/routines.h"

namespace sylvite {
namespace {

// `step` is 1 or -1 times `inner`, and the pointers are at the line where it starts.
template <typename T, bool kMultiplies>
void AccumulateLines(const T* from, T* to, int64_t lines, int64_t inner, int64_t step,
                     bool exclusive) {
  for (int64_t i = 0; i < inner; ++i) to[i] = exclusive ? static_cast<T>(kMultiplies) : from[i];
  const int64_t lag = exclusive ? step : 0;
  for (int64_t line = 1, at = step; line < lines; ++line, at += step) {
    for (int64_t i = at; i < at + inner; ++i) {
      to[i] = kMultiplies ? to[i - step] * from[i - lag] : to[i - step] + from[i - lag];
    }
  }
}

template <typename T>
void Accumulate(void* const* buffers, const int64_t* arguments) {
  const int64_t lines = arguments[1];
  const int64_t inner = arguments[2];
  if (lines == 0 || inner == 0) return;
  const bool multiplies = static_cast<Combiner>(arguments[3]) == Combiner::kMul;
  const bool exclusive = arguments[4] != 0;
  const bool reverse = arguments[5] != 0;
  const int64_t step = reverse ? -inner : inner;
  for (int64_t block = 0; block < arguments[0]; ++block) {
    const int64_t first = (block * lines + (reverse ? lines - 1 : 0)) * inner;
    const T* from = static_cast<const T*>(buffers[0]) + first;
    T* to = static_cast<T*>(buffers[1]) + first;
    if (multiplies) {
      AccumulateLines<T, true>(from, to, lines, inner, step, exclusive);
    } else {
      AccumulateLines<T, false>(from, to, lines, inner, step, exclusive);
    }
  }
}

}  // namespace
}  // namespace sylvite

void SylviteAccumulateI64(void* const* buffers, const int64_t* arguments) {
  sylvite::Accumulate<uint64_t>(buffers, arguments);  // Which wraps.
}

void SylviteAccumulateF32(void* const* buffers, const int64_t* arguments) {
  sylvite::Accumulate<float>(buffers, arguments);
}

void SylviteAccumulateF64(void* const* buffers, const int64_t* arguments) {
  sylvite::Accumulate<double>(buffers, arguments);
}

#include "driver/execute/peak.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace sylvite {
namespace {

constexpr int kSums = 12;
constexpr int kRounds = 100'000;

template <typename Work>
double LeastSeconds(int tries, Work work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> least = std::chrono::duration<double>::max();
  for (int i = 0; i < tries; ++i) {
    const Clock::time_point start = Clock::now();
    work();
    least = std::min<std::chrono::duration<double>>(least, Clock::now() - start);
  }
  return least.count();
}

// In assembly, so that neither our flags nor the optimiser have a say.
#define SYLVITE_MULTIPLY_ADDS(vector)                                                      \
  for (int round = 0; round < kRounds; ++round) {                                          \
    asm volatile(".irp i,0,1,2,3,4,5,6,7,8,9,10,11\nvfmadd231ps %%" vector "15, %%" vector \
                 "15, %%" vector "\\i\n.endr" ::                                           \
                     : SYLVITE_VECTORS);                                                   \
  }
#define SYLVITE_VECTORS                                                                    \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
      "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

void MultiplyAdds(int vector_bytes) {
  asm volatile("vzeroall" ::: SYLVITE_VECTORS);
  if (vector_bytes == 64) {
    SYLVITE_MULTIPLY_ADDS("zmm")
  } else {
    SYLVITE_MULTIPLY_ADDS("ymm")
  }
  asm volatile("vzeroall" ::: SYLVITE_VECTORS);
}

#undef SYLVITE_VECTORS
#undef SYLVITE_MULTIPLY_ADDS

}  // namespace

double MeasureMultiplyAddPeak(const Target& target) {
  const double lanes = target.isa.vector_bytes / static_cast<double>(sizeof(float));
  return lanes * kSums * kRounds /
         LeastSeconds(500, [&] { MultiplyAdds(target.isa.vector_bytes); });
}

double MeasureMemoryBandwidth() {
  constexpr size_t kBytes = size_t{512} << 20;
  constexpr size_t kLineBytes = 64;
  const std::vector<uint8_t> buffer(kBytes, 1);
  return kBytes / LeastSeconds(8, [&] {
           const volatile uint8_t* bytes = buffer.data();
           for (size_t i = 0; i < kBytes; i += kLineBytes) static_cast<void>(bytes[i]);
         });
}

}  // namespace sylvite

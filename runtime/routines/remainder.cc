#include "runtime/routines.h"

namespace sylvite {
namespace {

constexpr int kFractionBits = 52;
constexpr uint64_t kSign = uint64_t{1} << 63;
constexpr uint64_t kLeadingOne = uint64_t{1} << kFractionBits;
constexpr uint64_t kInfinity = 0x7ff * kLeadingOne;

// A finite magnitude is its significand times 2^steps, in units of the least subnormal.
struct Parts {
  explicit Parts(uint64_t bits)
      : steps(bits < kLeadingOne ? 0 : (bits >> kFractionBits) - 1),
        significand(bits - (steps << kFractionBits)) {}
  uint64_t steps, significand;
};

// Long division of the significands. Both the operands and the result are an f64's bits.
uint64_t Remainder(uint64_t x, uint64_t y) {
  const uint64_t sign = x & kSign;
  x &= ~kSign;
  y &= ~kSign;
  if (y == 0 || y > kInfinity || x >= kInfinity) return kInfinity | kLeadingOne / 2;
  if (x < y) return sign | x;
  const Parts dividend(x), divisor(y);
  uint64_t rest = dividend.significand;
  uint64_t left = dividend.steps - divisor.steps;
  do {
    constexpr uint64_t kSpareBits = 11;
    const uint64_t shift = left < kSpareBits ? left : kSpareBits;
    rest = (rest << shift) % divisor.significand;
    left -= shift;
  } while (left > 0);
  if (rest == 0) return sign;
  uint64_t steps = divisor.steps;
  for (; rest < kLeadingOne && steps > 0; --steps) rest <<= 1;
  return sign | ((steps << kFractionBits) + rest);
}

}  // namespace
}  // namespace sylvite

void SylviteRemainder(void* const* buffers, const int64_t* arguments) {
  const auto* x = static_cast<const uint64_t*>(buffers[0]);
  const auto* y = static_cast<const uint64_t*>(buffers[1]);
  auto* rest = static_cast<uint64_t*>(buffers[2]);
  for (int64_t i = 0; i < arguments[0]; ++i) rest[i] = sylvite::Remainder(x[i], y[i]);
}

#include "runtime/routines.h"

namespace sylvite {
namespace {

// SplitMix64's output function: each bit of the operand affects every bit of the result.
uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// MT19937, by Matsumoto and Nishimura.
class Twister {
 public:
  // `stream` is a count, and then as many words.
  Twister(void* state, const void* seed, const int64_t* stream)
      : state_(static_cast<uint32_t*>(state)) {
    constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
    const uint64_t given = *static_cast<const uint64_t*>(seed);
    uint64_t key = Mix(given);
    bool is_plain = given >> 32 == 0;
    for (int64_t i = 1; i <= stream[0]; ++i) {
      key = Mix(key + kGolden + static_cast<uint64_t>(stream[i]));
      is_plain = is_plain && stream[i] == 0;
    }
    state_[0] = static_cast<uint32_t>(given);
    for (uint32_t i = 1; i < kTwisterWords; ++i) {
      state_[i] = is_plain ? 1812433253 * (state_[i - 1] ^ state_[i - 1] >> 30) + i
                           : static_cast<uint32_t>(Mix(key += kGolden));
    }
  }

  // A multiple of 2^-53 below 1.
  double Uniform() {
    const int64_t high = Next() >> 5;
    return static_cast<double>(high << 26 | Next() >> 6) * 0x1p-53;
  }

 private:
  static int Wrap(int index) { return index < kTwisterWords ? index : index - kTwisterWords; }

  uint32_t Next() {
    const int after = Wrap(position_ + 1);
    const uint32_t joined = (state_[position_] & 0x80000000) | (state_[after] & 0x7fffffff);
    uint32_t y = state_[Wrap(position_ + 397)] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
    state_[position_] = y;
    position_ = after;
    y ^= y >> 11;
    y ^= y << 7 & 0x9d2c5680;
    y ^= y << 15 & 0xefc60000;
    return y ^ y >> 18;
  }

  uint32_t* state_;
  int position_ = 0;
};

}  // namespace
}  // namespace sylvite

void SylviteUniform(void* const* buffers, const int64_t* arguments) {
  sylvite::Twister twister(buffers[2], buffers[0], arguments + 1);
  auto* numbers = static_cast<double*>(buffers[1]);
  for (int64_t i = 0; i < arguments[0]; ++i) numbers[i] = twister.Uniform();
}

void SylviteDisc(void* const* buffers, const int64_t* arguments) {
  sylvite::Twister twister(buffers[3], buffers[0], arguments + 1);
  auto* coordinates = static_cast<double*>(buffers[1]);
  auto* squares = static_cast<double*>(buffers[2]);
  double x = 0, y = 0, square = 0;
  for (int64_t i = 0; i < arguments[0]; ++i) {
    for (bool is_drawn = i % 2 != 0; !is_drawn; is_drawn = square > 0 && square < 1) {
      x = 2 * twister.Uniform() - 1;
      y = 2 * twister.Uniform() - 1;
      square = x * x + y * y;
    }
    coordinates[i] = i % 2 == 0 ? y : x;
    squares[i] = square;
  }
}

void SylviteChoose(void* const* buffers, const int64_t* arguments) {
  const auto* totals = static_cast<const double*>(buffers[0]);
  const auto* fractions = static_cast<const double*>(buffers[1]);
  auto* choices = static_cast<int64_t*>(buffers[2]);
  const int64_t classes = arguments[1];
  for (int64_t row = 0; row < arguments[0]; ++row, totals += classes) {
    for (int64_t i = 0; i < arguments[2]; ++i) {
      const double mark = *fractions++ * totals[classes - 1];
      int64_t first = 0, last = classes - 1;
      while (first < last) {
        const int64_t middle = (first + last) / 2;
        if (totals[middle] > mark) {
          last = middle;
        } else {
          first = middle + 1;
        }
      }
      *choices++ = first;
    }
  }
}

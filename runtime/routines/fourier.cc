// The discrete Fourier transform. A length with small factors takes Stockham's passes; any other
// becomes a convolution of a power of two, after Bluestein.

#include "runtime/routines.h"

namespace sylvite {
namespace {

// A pass costs its radix for each element. Beyond this the convolution is cheaper.
constexpr int64_t kLargestRadix = 31;

struct Complex {
  double re, im;
};

Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
Complex Conjugate(Complex a) { return {a.re, -a.im}; }
Complex TimesMinusI(Complex a) { return {a.im, -a.re}; }

// exp(-2 pi i k / n). Whole quarter turns are taken off in integers, and Taylor does the rest.
Complex Root(int64_t k, int64_t n) {
  constexpr double kHalfPi = 1.5707963267948966;
  const int64_t quarters = (4 * k + n / 2) / n;
  const double angle = kHalfPi * static_cast<double>(4 * k - quarters * n) / static_cast<double>(n);
  double cosine = 1, sine = 1;
#pragma unroll
  for (int power = 16; power > 0; power -= 2) {
    cosine = 1 - cosine * (angle * angle * (1.0 / (power * (power - 1))));
    sine = 1 - sine * (angle * angle * (1.0 / (power * (power + 1))));
  }
  Complex root = {cosine, -sine * angle};
  for (int64_t i = 0; i < quarters; ++i) root = TimesMinusI(root);
  return root;
}

// The radix of the next pass over this length, or 0 if it has no small factor.
int64_t RadixOf(int64_t length) {
  if (length % 4 == 0) return 4;
  for (int64_t radix = 2; radix <= kLargestRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

bool IsSmooth(int64_t length) {
  while (length > 1 && RadixOf(length) != 0) length /= RadixOf(length);
  return length == 1;
}

// Forward transforms of one length.
class Transform {
 public:
  Transform(int64_t length, Complex* scratch) : length_(length), size_(length) {
    if (!IsSmooth(length)) {
      for (size_ = 1; size_ < 2 * length - 1;) size_ *= 2;
    }
    roots_ = scratch;
    data_ = roots_ + size_;
    spare_ = data_ + size_;
    filter_ = spare_ + size_;
    chirp_ = filter_ + size_;
    for (int64_t k = 0; k < size_; ++k) roots_[k] = Root(k, size_);
    if (size_ != length_) PrepareConvolution();
  }

  // What Run transforms, and afterwards its result.
  Complex& operator[](int64_t index) { return data_[index]; }

  void Run() {
    if (size_ == length_) return RunPasses();
    for (int64_t k = 0; k < size_; ++k) data_[k] = k < length_ ? data_[k] * chirp_[k] : Complex{};
    RunPasses();
    for (int64_t k = 0; k < size_; ++k) data_[k] = Conjugate(data_[k] * filter_[k]);
    RunPasses();
    for (int64_t k = 0; k < length_; ++k) data_[k] = Conjugate(data_[k]) * chirp_[k];
  }

 private:
  void PrepareConvolution() {
    for (int64_t k = 0; k < size_; ++k) data_[k] = {};
    for (int64_t k = 0; k < length_; ++k) {
      chirp_[k] = Root(k * k % (2 * length_), 2 * length_);
      data_[k] = data_[(size_ - k) % size_] = Conjugate(chirp_[k]);
    }
    RunPasses();
    const Complex scale = {1 / static_cast<double>(size_), 0};
    for (int64_t k = 0; k < size_; ++k) filter_[k] = data_[k] * scale;
  }

  void RunPasses() {
    for (int64_t stride = 1; stride < size_;) {
      const int64_t radix = RadixOf(size_ / stride);
      const int64_t gap = size_ / radix;
      for (int64_t start = 0; start < gap; start += stride) {
        for (int64_t i = 0; i < stride; ++i) {
          Butterfly(radix, data_ + start + i, gap, spare_ + start * radix + i, stride, start);
        }
      }
      Complex* const written = spare_;
      spare_ = data_;
      data_ = written;
      stride *= radix;
    }
  }

  // Transforms `radix` elements that are `gap` apart, and turns result k by the root k * `turn`.
  void Butterfly(int64_t radix, const Complex* from, int64_t gap, Complex* to, int64_t stride,
                 int64_t turn) const {
    if (radix == 4) {
      const Complex even_sum = from[0] + from[2 * gap], even_rest = from[0] - from[2 * gap];
      const Complex odd_sum = from[gap] + from[3 * gap];
      const Complex odd_rest = TimesMinusI(from[gap] - from[3 * gap]);
      to[0] = even_sum + odd_sum;
      to[stride] = (even_rest + odd_rest) * roots_[turn];
      to[2 * stride] = (even_sum - odd_sum) * roots_[2 * turn];
      to[3 * stride] = (even_rest - odd_rest) * roots_[3 * turn];
      return;
    }
    for (int64_t k = 0; k < radix; ++k) {
      Complex sum = from[0];
      for (int64_t j = 1, power = k; j < radix; ++j) {
        sum = sum + from[j * gap] * roots_[power * gap];
        power += power + k < radix ? k : k - radix;
      }
      to[k * stride] = sum * roots_[k * turn];
    }
  }

  int64_t length_;
  int64_t size_;  // Of the passes: the length, or under four times that.
  Complex *roots_, *data_, *spare_, *filter_, *chirp_;
};

}  // namespace
}  // namespace sylvite

void SylviteFourier(void* const* buffers, const int64_t* arguments) {
  const int64_t outer = arguments[0], inner = arguments[1], length = arguments[2];
  const int64_t given = arguments[3], given_parts = arguments[4];
  const int64_t wanted = arguments[5], wanted_parts = arguments[6];
  const bool is_inverse = arguments[7] != 0;
  const bool is_mirrored = wanted_parts == 1;
  // The inverse is the conjugate of the conjugate's transform.
  const double sign = is_inverse ? -1 : 1;
  const double divisor = is_inverse ? static_cast<double>(length) : 1;
  sylvite::Transform transform(length, static_cast<sylvite::Complex*>(buffers[2]));
  for (int64_t line = 0; line < outer * inner; ++line) {
    const int64_t block = line / inner, offset = line % inner;
    for (int64_t k = 0; k < length; ++k) {
      transform[k] = {};
      if (is_mirrored && 2 * k > length) {
        transform[k] = Conjugate(transform[length - k]);
      } else if (k < given) {
        const double* from = static_cast<const double*>(buffers[0]) +
                             ((block * given + k) * inner + offset) * given_parts;
        transform[k] = {from[0], given_parts == 2 ? sign * from[1] : 0};
      }
    }
    transform.Run();
    for (int64_t k = 0; k < wanted; ++k) {
      double* to =
          static_cast<double*>(buffers[1]) + ((block * wanted + k) * inner + offset) * wanted_parts;
      to[0] = transform[k].re / divisor;
      if (wanted_parts == 2) to[1] = sign * transform[k].im / divisor;
    }
  }
}

#include <algorithm>
#include <array>
#include <functional>
#include <type_traits>
#include <vector>

#include "ir/elements.h"
#include "ir/evaluator/primitives.h"
#include "ir/evaluator/scalar.h"
#include "ir/half_sums.h"

namespace sylvite {
namespace {

// Takes acc[i] = combine(acc[i], row[i]) for each i below `count`.
template <typename T>
using RowCombiner = void (*)(T* acc, const T* row, int64_t count);

template <typename T, T (*kCombine)(T, T)>
void CombineRow(T* acc, const T* row, int64_t count) {
  for (int64_t i = 0; i < count; ++i) acc[i] = kCombine(acc[i], row[i]);
}

template <typename T>
RowCombiner<T> CombinerOf(Fn fn) {
  if (fn == Fn::kAdd) return CombineRow<T, scalar::Add<T>>;
  if (fn == Fn::kMul) return CombineRow<T, scalar::Mul<T>>;
  return fn == Fn::kMin ? CombineRow<T, scalar::Min<T>> : CombineRow<T, scalar::Max<T>>;
}

template <typename T>
T ReduceInLanes(RowCombiner<T> combine, T identity, const T* row, int64_t count) {
  std::array<T, kReduceLanes> lanes;
  lanes.fill(identity);
  int64_t i = 0;
  for (; i + kReduceLanes <= count; i += kReduceLanes) combine(lanes.data(), row + i, kReduceLanes);
  for (int half = kReduceLanes / 2; half > 0; half /= 2) {
    combine(lanes.data(), lanes.data() + half, half);
  }
  for (; i < count; ++i) combine(lanes.data(), row + i, 1);
  return lanes[0];
}

template <typename T>
void AddScaledRow(T* acc, T scale, const T* row, int64_t count) {
  for (int64_t i = 0; i < count; ++i) acc[i] = scalar::MultiplyAdd(scale, row[i], acc[i]);
}

void AddScaledRow(HalfSum* acc, float scale, const float* row, int64_t count) {
  for (int64_t i = 0; i < count; ++i) acc[i].Add(scale, row[i]);
}

// Gives what `add_terms` makes of sums that start at zero. It takes those and the two operands.
Tensor SumProducts(const Op& op, const Tensors& in, const Ints& extents, auto add_terms) {
  if (in[0].dtype() != DType::kF16) {
    Tensor result(in[0].dtype(), extents);
    WithElementType(result.dtype(), [&]<typename T>(T) {
      add_terms(result.mutable_data<T>(), in[0].data<T>(), in[1].data<T>());
    });
    return result;
  }
  const Tensors wide = WidenF16(in);
  Tensor totals(DType::kF32, extents);
  std::vector<HalfSum> sums(totals.count(), HalfSum(StretchOf(TermsOf(op, in[1].type().shape))));
  add_terms(sums.data(), wide[0].data<float>(), wide[1].data<float>());
  std::ranges::transform(sums, totals.mutable_data<float>(), &HalfSum::total);
  return RoundToF16(totals);
}

// One row of a MatMul that sums in lanes. `right` has so many rows of `columns`.
void SumInLanes(const float* left, const float* right, int64_t depth, int64_t columns,
                float* sums) {
  std::vector<float> partials(kReduceLanes * columns);
  const auto partial = [&](int64_t lane) { return &partials[lane * columns]; };
  int64_t k = 0;
  for (; k < depth / kReduceLanes * kReduceLanes; ++k)
    AddScaledRow(partial(k % kReduceLanes), left[k], right + k * columns, columns);
  for (int apart = 1; apart < kReduceLanes; apart *= 2) {
    for (int lane = 0; lane < kReduceLanes; lane += 2 * apart)
      CombinerOf<float>(Fn::kAdd)(partial(lane), partial(lane + apart), columns);
  }
  std::copy_n(partial(0), columns, sums);
  for (; k < depth; ++k) AddScaledRow(sums, left[k], right + k * columns, columns);
}

// Visits each pixel of the result with each tap, in row-major order, and the pixel of the operand
// that the tap reads. Pixels are numbered across the batch, and padding is -1.
void ForEachTap(const Sliding& sliding, const Ints& taps, const Ints& operand, const Ints& result,
                const std::function<void(int64_t pixel, int64_t tap, int64_t source)>& visit) {
  size_t spatial = taps.size();
  Ints strides = RowMajorStrides({operand.begin(), operand.end() - 1});
  int64_t pixels = CountBetween(result, 0, spatial + 1);
  int64_t tap_count = CountBetween(taps, 0, spatial);
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (int64_t tap = 0; tap < tap_count; ++tap) {
      int64_t pixel_left = pixel, tap_left = tap, source = 0;
      bool inside = true;
      for (size_t axis = spatial; axis-- > 0;) {
        int64_t position = pixel_left % result[axis + 1] * sliding.strides[axis] +
                           tap_left % taps[axis] * sliding.dilations[axis] -
                           sliding.before[axis].offset();
        inside = inside && position >= 0 && position < operand[axis + 1];
        if (inside) source += position * strides[axis + 1];
        pixel_left /= result[axis + 1];
        tap_left /= taps[axis];
      }
      visit(pixel, tap, inside ? source + pixel_left * strides[0] : -1);
    }
  }
}

}  // namespace

Tensor Compute(const Reduce& op, const Tensors& in, const Ints& extents) {
  Tensor operand = NormalizeBools(in[0]);
  Tensor result = Filled(Identity(op.combine, operand.dtype()), extents);
  int64_t outer = CountBetween(extents, 0, op.axis);
  int64_t length = operand.extents()[op.axis];
  int64_t inner = CountBetween(extents, op.axis + 1, extents.size());
  WithElementType(operand.dtype(), [&]<typename T>(T) {
    RowCombiner<T> combine = CombinerOf<T>(op.combine);
    for (int64_t i = 0; i < outer; ++i) {
      T* acc = result.mutable_data<T>() + i * inner;
      const T* rows = operand.data<T>() + i * length * inner;
      if (op.axis + 1 == std::ssize(extents)) {
        *acc = ReduceInLanes(combine, *acc, rows, length);
      } else {
        for (int64_t j = 0; j < length; ++j) combine(acc, rows + j * inner, inner);
      }
    }
  });
  return result;
}

Tensor Compute(const MatMul& op, const Tensors& in, const Ints& extents) {
  const int64_t m = extents[extents.size() - 2], n = extents.back();
  const int64_t rows = CountBetween(extents, 0, extents.size() - 1), depth = in[0].extents().back();
  return SumProducts(op, in, extents, [&]<typename Sum>(Sum* sums, auto* left, auto* right) {
    for (int64_t row = 0; row < rows; ++row) {
      const auto *a = left + row * depth, *b = right + row / m * depth * n;
      Sum* acc = sums + row * n;
      if constexpr (std::is_same_v<Sum, float>) {
        if (op.in_lanes.value_or(0) != 0) {
          SumInLanes(a, b, depth, n, acc);
          continue;
        }
      }
      for (int64_t k = 0; k < depth; ++k) AddScaledRow(acc, a[k], b + k * n, n);
    }
  });
}

Tensor Compute(const Conv& op, const Tensors& in, const Ints& extents) {
  const Ints taps(in[1].extents().begin(), in[1].extents().end() - 2);
  const int64_t channels = in[0].extents().back(), group_in = channels / op.groups;
  const int64_t filters = extents.back(), group_out = filters / op.groups;
  return SumProducts(op, in, extents, [&]<typename T>(auto* sums, const T* images, const T* all) {
    const auto padding = static_cast<T>(op.padding.value_or(0).offset());
    auto add_tap = [&](int64_t pixel, int64_t tap, int64_t source) {
      auto* acc = sums + pixel * filters;
      for (int64_t group = 0; group < op.groups; ++group) {
        for (int64_t c = 0; c < group_in; ++c) {
          const T x = source < 0 ? padding : images[source * channels + group * group_in + c];
          const T* weights = all + (tap * group_in + c) * filters;
          AddScaledRow(acc + group * group_out, x, weights + group * group_out, group_out);
        }
      }
    };
    ForEachTap(op.sliding, taps, in[0].extents(), extents, add_tap);
  });
}

Tensor Compute(const Window& op, const Tensors& in, const Ints& extents) {
  if (in[0].dtype() == DType::kF16) return RoundToF16(Compute(op, WidenF16(in), extents));
  Tensor operand = NormalizeBools(in[0]);
  Tensor result = Filled(Identity(op.combine, operand.dtype()), extents);
  int64_t channels = extents.back();
  WithElementType(result.dtype(), [&]<typename T>(T) {
    RowCombiner<T> combine = CombinerOf<T>(op.combine);
    auto take_tap = [&](int64_t pixel, int64_t, int64_t source) {
      if (source < 0) return;
      combine(result.mutable_data<T>() + pixel * channels, operand.data<T>() + source * channels,
              channels);
    };
    ForEachTap(op.sliding, *StaticExtents(op.taps), operand.extents(), extents, take_tap);
  });
  return result;
}

}  // namespace sylvite

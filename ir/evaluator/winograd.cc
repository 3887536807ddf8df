#include "ir/winograd.h"

#include <cmath>

#include "ir/evaluator/primitives.h"

namespace sylvite {
namespace {

using Line = std::vector<float>;
using Square = std::vector<Line>;

float Fma(float a, float b, float c) { return std::fma(a, b, c); }

// Transforms each column, and gives the results as rows. So twice is by columns and then by rows.
template <typename Transform>
Square TransformColumns(const Square& rows, Transform transform) {
  Square transformed;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    Line line;
    for (const Line& row : rows) line.push_back(row[column]);
    transformed.push_back(transform(line, Fma));
  }
  return transformed;
}

template <typename Transform>
Square TransformBoth(const Square& rows, Transform transform) {
  return TransformColumns(TransformColumns(rows, transform), transform);
}

// The sums for each output channel, of the tile whose first input is at (top, left).
std::vector<Square> SumTile(const Tensor& images, const Tensor& weights, int64_t image, int64_t top,
                            int64_t left) {
  const int64_t height = images.extents()[1], width = images.extents()[2];
  const int64_t side = weights.extents()[0], depth = weights.extents()[2],
                filters = weights.extents()[3];
  std::vector<Square> sums(filters, Square(side, Line(side)));
  for (int64_t channel = 0; channel < depth; ++channel) {
    Square inputs(side, Line(side));
    for (int64_t at = 0; at < side * side; ++at) {
      const int64_t y = top + at / side, x = left + at % side;
      if (y < 0 || y >= height || x < 0 || x >= width) continue;
      inputs[at / side][at % side] =
          images.data<float>()[((image * height + y) * width + x) * depth + channel];
    }
    inputs = TransformBoth(inputs, winograd::TransformInputs<float, decltype(&Fma)>);
    for (int64_t at = 0; at < side * side; ++at) {
      const float* row = weights.data<float>() + (at * depth + channel) * filters;
      for (int64_t filter = 0; filter < filters; ++filter) {
        float& sum = sums[filter][at / side][at % side];
        sum = Fma(inputs[at / side][at % side], row[filter], sum);
      }
    }
  }
  return sums;
}

}  // namespace

Tensor Compute(const Winograd& op, const Tensors& in, const Ints& extents) {
  Tensor result(DType::kF32, extents);
  const int64_t step = in[1].extents()[0] - 2;
  const int64_t height = extents[1], width = extents[2], filters = extents[3];
  auto compute_tile = [&](int64_t image, int64_t top, int64_t left) {
    const std::vector<Square> sums =
        SumTile(in[0], in[1], image, top - op.sliding.before[0].offset(),
                left - op.sliding.before[1].offset());
    for (int64_t filter = 0; filter < filters; ++filter) {
      const Square tile =
          TransformBoth(sums[filter], winograd::TransformSums<float, decltype(&Fma)>);
      for (int64_t at = 0; at < step * step; ++at) {
        const int64_t y = top + at / step, x = left + at % step;
        if (y >= height || x >= width) continue;
        result.mutable_data<float>()[((image * height + y) * width + x) * filters + filter] =
            tile[at / step][at % step];
      }
    }
  };
  for (int64_t image = 0; image < extents[0]; ++image) {
    for (int64_t top = 0; top < height; top += step) {
      for (int64_t left = 0; left < width; left += step) compute_tile(image, top, left);
    }
  }
  return result;
}

}  // namespace sylvite

#include "ir/winograd.h"

#include <bit>
#include <cmath>

#include "ir/evaluator/primitives.h"
#include "ir/half_sums.h"
#include "support/error.h"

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

// The inputs of one tile, with zeros outside the image.
struct TileInputs {
  float At(int64_t down, int64_t across, int64_t channel) const {
    const Ints& extents = images.extents();
    const int64_t y = top + down, x = left + across;
    if (y < 0 || y >= extents[1] || x < 0 || x >= extents[2]) return 0;
    return images.data<float>()[((image * extents[1] + y) * extents[2] + x) * extents[3] + channel];
  }

  // Of the square whose first input is (down, across). See winograd::IsLevel.
  int32_t Peak(int64_t down, int64_t across, int64_t side) const {
    int32_t peak = 0;
    for (int64_t at = 0; at < side * side; ++at) {
      for (int64_t channel = 0; channel < images.extents()[3]; ++channel) {
        peak = std::max(
            peak,
            std::bit_cast<int32_t>(At(down + at / side, across + at % side, channel)) & INT32_MAX);
      }
    }
    return peak;
  }

  const Tensor& images;
  int64_t image, top, left;
};

// For each output channel, the results by the direct sum.
std::vector<Square> SumDirectly(const TileInputs& tile, const Tensor& taps, int64_t step) {
  const int64_t depth = taps.extents()[2], filters = taps.extents()[3], window = taps.extents()[0];
  std::vector<Square> results(filters, Square(step, Line(step)));
  for (int64_t at = 0; at < step * step; ++at) {
    for (int64_t term = 0; term < window * window * depth; ++term) {
      const int64_t tap = term / depth;
      const float input = tile.At(at / step + tap / window, at % step + tap % window, term % depth);
      for (int64_t filter = 0; filter < filters; ++filter) {
        float& sum = results[filter][at / step][at % step];
        sum = Fma(input, taps.data<float>()[term * filters + filter], sum);
      }
    }
  }
  return results;
}

Square InputsOf(const TileInputs& tile, int64_t side, int64_t channel) {
  Square inputs(side, Line(side));
  for (int64_t at = 0; at < side * side; ++at)
    inputs[at / side][at % side] = tile.At(at / side, at % side, channel);
  return inputs;
}

// The same by way of the transforms. The values may all be those of f16.
std::vector<Square> SumTransformed(const TileInputs& tile, const Tensor& weights, int step,
                                   bool are_halves) {
  const int64_t side = weights.extents()[0], depth = weights.extents()[2],
                filters = weights.extents()[3];
  const auto transform_inputs = [&](const Line& line, decltype(&Fma) fma) {
    Line result = winograd::TransformInputs(line, fma);
    for (float& x : result) x = are_halves ? static_cast<float>(static_cast<_Float16>(x)) : x;
    return result;
  };
  std::vector<Square> sums(filters, Square(side, Line(side)));
  std::vector<HalfSum> halves(are_halves ? side * side * filters : 0, HalfSum(StretchOf({depth})));
  for (int64_t channel = 0; channel < depth; ++channel) {
    const Square inputs = TransformBoth(InputsOf(tile, side, channel), transform_inputs);
    for (int64_t at = 0; at < side * side; ++at) {
      const float input = inputs[at / side][at % side];
      const float* row = weights.data<float>() + (at * depth + channel) * filters;
      for (int64_t filter = 0; filter < filters; ++filter) {
        float& sum = sums[filter][at / side][at % side];
        if (are_halves) halves[at * filters + filter].Add(input, row[filter]);
        sum = are_halves ? halves[at * filters + filter].total() : Fma(input, row[filter], sum);
      }
    }
  }
  const auto transform_sums = [&](const Line& line, decltype(&Fma) fma) {
    return winograd::TransformSums(line, step, fma);
  };
  for (Square& square : sums) square = TransformBoth(square, transform_sums);
  return sums;
}

}  // namespace

Tensor Compute(const Winograd& op, const Tensors& stored, const Ints& extents) {
  const bool are_halves = stored[0].dtype() == DType::kF16;
  const Tensors in = are_halves ? WidenF16(stored) : stored;
  Ensure(are_halves || op.taps.has_value(), "a Winograd has no taps");
  if (in[0].dtype() == DType::kI32) {
    const Tensor taps = Compute(Cast{DType::kI32}, {*op.taps}, op.taps->extents());
    return Compute(Conv{op.sliding, 1}, {in[0], taps}, extents);
  }
  Tensor result(DType::kF32, extents);
  const int64_t side = in[1].extents()[0], window = op.taps ? op.taps->extents()[0] : 3;
  const auto step = static_cast<int>(side - window + 1);
  const int64_t height = extents[1], width = extents[2], filters = extents[3];
  auto compute_tile = [&](int64_t image, int64_t top, int64_t left) {
    const TileInputs inputs = {in[0], image, top - op.sliding.before[0].offset(),
                               left - op.sliding.before[1].offset()};
    int32_t lowest = INT32_MAX;
    for (int64_t at = 0; at < step * step; ++at) {
      if (top + at / step < height && left + at % step < width)
        lowest = std::min(lowest, inputs.Peak(at / step, at % step, window));
    }
    const bool is_level = are_halves || winograd::IsLevel(lowest, inputs.Peak(0, 0, side));
    const std::vector<Square> tiles = is_level ? SumTransformed(inputs, in[1], step, are_halves)
                                               : SumDirectly(inputs, *op.taps, step);
    for (int64_t filter = 0; filter < filters; ++filter) {
      const Square& tile = tiles[filter];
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
  return are_halves ? RoundToF16(result) : result;
}

}  // namespace sylvite

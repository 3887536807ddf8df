#include "ir/winograd.h"

#include <functional>
#include <numeric>

#include "ir/integer_winograd.h"
#include "schedule/families/winograd/algorithm.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Halide::Expr;
using Line = std::vector<Expr>;

Line LineOf(int side, const std::function<Expr(int)>& element) {
  Line line;
  for (int i = 0; i < side; ++i) line.push_back(element(i));
  return line;
}

// A pixel of the padded image, which starts at 0.
struct Pixel {
  Expr is_inside;
  Expr distance;  // To the nearest one that is.
};

Pixel Locate(const Operands& operands, const WinogradTiles& tiles, const Line& position) {
  Expr inside = Halide::Internal::const_true();
  Expr distance =
      operands.vars()[3] * operands.DistanceOf(operands.nest().axes[3].strides[tiles.lhs]);
  for (size_t i = 0; i < position.size(); ++i) {
    const Side& side = tiles.sides[i];
    const Expr wanted = position[i] - operands.DistanceOf(side.before);
    const Expr nearest = Halide::clamp(wanted, 0, operands.ExprOf(side.input_extent) - 1);
    inside = inside && nearest == wanted;
    distance += nearest * operands.DistanceOf(side.input_stride);
  }
  return {inside, distance};
}

Expr LoadChannel(const Operands& operands, const WinogradTiles& tiles, const Pixel& pixel,
                 const Expr& channel) {
  return operands.Load(
      tiles.lhs, pixel.distance + channel * operands.DistanceOf(tiles.sums[0].strides[tiles.lhs]));
}

Expr Padded(const Operands& operands, const WinogradTiles& tiles, const Expr& channel,
            const Line& position) {
  const Pixel pixel = Locate(operands, tiles, position);
  const Expr nearest = LoadChannel(operands, tiles, pixel, channel);
  // Integers have their padding in memory. What lies beyond that cancels out of every result.
  if (tiles.is_exact()) return Halide::cast<int16_t>(nearest);
  return Halide::select(pixel.is_inside, nearest, Halide::Internal::make_zero(nearest.type()));
}

Expr Greatest(const Line& line) {
  return std::accumulate(line.begin() + 1, line.end(), line[0],
                         [](const Expr& a, const Expr& b) { return Halide::max(a, b); });
}

// `corner` is the position of the tile's first input, which is also that of its first result.
void DefineLevelTest(WinogradAlgorithm& a, const Operands& operands, const WinogradTiles& tiles,
                     const Line& corner) {
  const Halide::Var &lane = operands.vars()[0], &x = operands.vars()[1], &y = operands.vars()[2],
                    &image = operands.vars()[3];
  const int depth = static_cast<int>(tiles.sums[0].extent.constant().value());
  Ensure(depth >= kPeakLanes, "a Winograd has too few channels");

  // The last block of channels overlaps the one before.
  const Pixel pixel = Locate(operands, tiles, {x, y});
  a.channel_blocks = Halide::RDom(0, (depth + kPeakLanes - 1) / kPeakLanes, "channel_blocks");
  const Expr channel = Halide::min(a.channel_blocks * kPeakLanes, depth - kPeakLanes) + lane;
  const Expr magnitude =
      Halide::reinterpret<int32_t>(LoadChannel(operands, tiles, pixel, channel)) & INT32_MAX;
  a.lane_peaks(lane, x, y, image) = 0;
  a.lane_peaks(lane, x, y, image) = Halide::max(a.lane_peaks(lane, x, y, image), magnitude);
  a.lanes = Halide::RDom(0, kPeakLanes, "lanes");
  a.peaks(x, y, image) = 0;
  a.peaks(x, y, image) = Halide::max(
      a.peaks(x, y, image), Halide::select(pixel.is_inside, a.lane_peaks(a.lanes, x, y, image), 0));

  const int step = tiles.step();
  Line windows;
  Expr lowest = INT32_MAX;
  for (int across = 0; across < step; ++across) {
    const Line rows = LineOf(tiles.side, [&](int down) {
      return Greatest(LineOf(tiles.window(), [&](int i) {
        return a.peaks(corner[0] + across + i, corner[1] + down, image);
      }));
    });
    for (int down = 0; down < step; ++down) {
      windows.push_back(Greatest(LineOf(tiles.window(), [&](int i) { return rows[down + i]; })));
      const Expr is_result = corner[0] + across < operands.ExprOf(operands.nest().axes[1].extent) &&
                             corner[1] + down < operands.ExprOf(operands.nest().axes[2].extent);
      lowest = Halide::min(lowest, Halide::select(is_result, windows.back(), INT32_MAX));
    }
  }
  a.is_level(a.tile, image) = Halide::cast<uint8_t>(winograd::IsLevel(lowest, Greatest(windows)));
}

// The taps are packed after the transformed weights.
void DefineDirectSum(WinogradAlgorithm& a, const Operands& operands, const WinogradTiles& tiles,
                     const Line& corner, int panel_width) {
  const Halide::Var &channel = operands.vars()[0], &image = operands.vars()[3];
  const Axis& columns = operands.nest().axes[0];
  const Expr depth = operands.ExprOf(tiles.sums[0].extent);
  const Expr start =
      operands.ExprOf(CeilDiv(columns.extent, panel_width) * columns.strides[tiles.rhs]);
  const int window = tiles.window();
  a.taps = Halide::RDom(0, depth, 0, window, 0, window, "taps");
  const Expr row = ((a.panel * window + a.taps.z) * window + a.taps.y) * depth + a.taps.x;
  const Expr input = Padded(operands, tiles, a.taps.x,
                            {corner[0] + a.across + a.taps.y, corner[1] + a.down + a.taps.z});
  const std::vector<Halide::Var> here = {channel, a.across, a.down, a.tile, a.panel, image};
  a.direct(here) = 0.0F;
  a.direct(here) = operands.MultiplyAdd(
      input, operands.Load(tiles.rhs, start + row * panel_width + channel), a.direct(here));
}

}  // namespace

WinogradAlgorithm DefineWinograd(const Operands& operands, const WinogradTiles& tiles) {
  const int panel_width = tiles.tile.columns.width();
  const Halide::Var& channel = operands.vars()[0];
  const Halide::Var& x = operands.vars()[1];
  const Halide::Var& y = operands.vars()[2];
  const Halide::Var& image = operands.vars()[3];
  const int side = tiles.side;
  const int step = tiles.step();
  const Expr per_row =
      Halide::max((operands.ExprOf(operands.nest().axes[1].extent) + step - 1) / step, 1);

  auto fma = [&](float a, const Expr& b, const Expr& c) {
    return operands.MultiplyAdd(b, Expr(a), c);
  };

  const bool is_exact = tiles.is_exact();
  const bool is_half = tiles.result->dtype() == DType::kF16;
  const auto transform_inputs = [&](Line line) {
    if (is_exact) return integer_winograd::TransformInputs(line);
    for (Expr& each : line) each = is_half ? operands.FromF16(each) : each;
    line = winograd::TransformInputs(line, fma);
    for (Expr& each : line) each = is_half ? operands.ToF16(each) : each;
    return line;
  };
  const auto transform_sums = [&](const Line& line) {
    return is_exact ? integer_winograd::TransformSums(line)
                    : winograd::TransformSums(line, step, fma);
  };

  WinogradAlgorithm a;
  const Halide::Var &tile = a.tile, &across = a.across, &down = a.down, &panel = a.panel;
  const Line corner = {tile % per_row * step, tile / per_row * step};

  const Line column = LineOf(side, [&](int i) {
    return Padded(operands, tiles, channel, {corner[0] + across, corner[1] + i});
  });
  a.half_inputs(channel, tile, across, down, image) = Halide::mux(down, transform_inputs(column));
  const Line row =
      LineOf(side, [&](int i) { return a.half_inputs(channel, tile, i, down, image); });
  a.inputs(channel, tile, across, down, image) = Halide::mux(across, transform_inputs(row));

  a.terms = Halide::RDom(0, operands.ExprOf(tiles.sums[0].extent), "terms");
  Stretches& stretches =
      a.stretches.emplace(operands, std::span(tiles.sums).subspan(1, tiles.stretch_axes));
  Line term = stretches.Within({a.terms.x});
  const Expr input_channel = term[0] + (term.size() > 1 ? term[1] * a.terms.x.extent() : 0);
  term.push_back(down * side + across);
  const Expr weight = operands.Load(
      tiles.rhs, panel * operands.DistanceOf(operands.nest().axes[0].strides[tiles.rhs]) + channel +
                     operands.Distance(tiles.rhs, tiles.sums, term));
  const Line here = {channel, tile, across, down, panel, image}, at = stretches.Within(here);
  const Expr input =
      Halide::cast(weight.type(), a.inputs(input_channel, tile, across, down, image));
  a.sum(at) = Halide::Internal::make_zero(weight.type());
  a.sum(at) = operands.MultiplyAdd(input, weight, a.sum(at), tiles.result->dtype());
  if (tiles.stretch_axes > 0) {
    a.sums(here) = stretches.AddUp(operands, a.sum, here)(here);
  } else if (is_half) {
    a.sums(here) = operands.FromF16(a.sum(here));
  } else {
    // Only unsigned sums may wrap.
    a.sums(here) = is_exact ? Halide::reinterpret<uint32_t>(a.sum(here)) : a.sum(here);
  }

  const Line sums =
      LineOf(side, [&](int i) { return a.sums(channel, tile, across, i, panel, image); });
  a.half_outputs(here) = Halide::mux(down, transform_sums(sums));
  const Line halves =
      LineOf(side, [&](int i) { return a.half_outputs(channel, tile, i, down, panel, image); });
  const Expr output = Halide::mux(across, transform_sums(halves));
  if (is_exact) {
    const auto [inverse, shift] = integer_winograd::UnscalingFor(side);
    a.outputs(here) = Halide::reinterpret<int32_t>(output * Expr(inverse)) >> shift;
  } else if (is_half) {
    a.outputs(here) = operands.ToF16(output);
  } else {
    DefineLevelTest(a, operands, tiles, corner);
    DefineDirectSum(a, operands, tiles, corner, panel_width);
    a.chooses_direct(tile, image) = 1 - a.is_level(tile, image);
    a.outputs(here) = Halide::select(a.chooses_direct(tile, image) == 0, output,
                                     a.direct(channel, across, down, tile, panel, image));
  }

  a.result = operands.Result(
      {{tiles.result, a.outputs(channel % panel_width, y / step * per_row + x / step, x % step,
                                y % step, channel / panel_width, image)}});
  return a;
}

}  // namespace sylvite

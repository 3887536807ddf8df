#include "ir/winograd.h"

#include <functional>

#include "schedule/algorithms/algorithms.h"

namespace sylvite {
namespace {

using Halide::Expr;
using Line = std::vector<Expr>;

Line LineOf(int side, const std::function<Expr(int)>& element) {
  Line line;
  for (int i = 0; i < side; ++i) line.push_back(element(i));
  return line;
}

// The input at a position of the padded image, which starts at 0.
Expr Padded(const Operands& operands, const WinogradTiles& tiles, const Expr& channel,
            const Line& position) {
  Expr inside = Halide::Internal::const_true();
  Expr distance = operands.vars()[3] * operands.ExprOf(operands.nest().axes[3].strides[tiles.lhs]) +
                  channel * operands.ExprOf(tiles.sums[0].strides[tiles.lhs]);
  for (size_t i = 0; i < position.size(); ++i) {
    const Side& side = tiles.sides[i];
    const Expr wanted = position[i] - operands.ExprOf(side.before);
    const Expr nearest = Halide::clamp(wanted, 0, operands.ExprOf(side.input_extent) - 1);
    inside = inside && nearest == wanted;
    distance += nearest * operands.ExprOf(side.input_stride);
  }
  return Halide::select(inside, operands.Load(tiles.lhs, distance), 0.0F);
}

}  // namespace

WinogradAlgorithm DefineWinograd(const Operands& operands, const WinogradTiles& tiles,
                                 int panel_width) {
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

  WinogradAlgorithm a;
  const Halide::Var &tile = a.tile, &across = a.across, &down = a.down, &panel = a.panel;
  const Line column = LineOf(side, [&](int i) {
    return Padded(operands, tiles, channel,
                  {tile % per_row * step + across, tile / per_row * step + i});
  });
  a.half_inputs(channel, tile, across, down, image) =
      Halide::mux(down, winograd::TransformInputs(column, fma));
  const Line row =
      LineOf(side, [&](int i) { return a.half_inputs(channel, tile, i, down, image); });
  a.inputs(channel, tile, across, down, image) =
      Halide::mux(across, winograd::TransformInputs(row, fma));

  a.terms = Halide::RDom(0, operands.ExprOf(tiles.sums[0].extent), "terms");
  const Expr weight = operands.Load(
      tiles.rhs, panel * operands.ExprOf(operands.nest().axes[0].strides[tiles.rhs]) + channel +
                     operands.Distance(tiles.rhs, tiles.sums, {a.terms.x, down * side + across}));
  const std::vector<Halide::Var> here = {channel, tile, across, down, panel, image};
  a.sum(here) = 0.0F;
  a.sum(here) =
      operands.MultiplyAdd(a.inputs(a.terms.x, tile, across, down, image), weight, a.sum(here));
  a.sums(here) = a.sum(here);

  const Line sums =
      LineOf(side, [&](int i) { return a.sums(channel, tile, across, i, panel, image); });
  a.half_outputs(here) = Halide::mux(down, winograd::TransformSums(sums, fma));
  const Line halves =
      LineOf(side, [&](int i) { return a.half_outputs(channel, tile, i, down, panel, image); });
  a.outputs(here) = Halide::mux(across, winograd::TransformSums(halves, fma));

  a.result = operands.Result(
      {{tiles.product, a.outputs(channel % panel_width, y / step * per_row + x / step, x % step,
                                 y % step, channel / panel_width, image)}});
  return a;
}

}  // namespace sylvite

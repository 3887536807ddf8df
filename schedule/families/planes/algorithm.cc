#include "schedule/families/planes/algorithm.h"

#include "schedule/families/taps.h"

namespace sylvite {

using Halide::Expr;

PlanesAlgorithm DefinePlanes(const Operands& operands, const Planes& planes) {
  const std::vector<Halide::Var>& vars = operands.vars();
  const Halide::Var &output = vars[0], &x = vars[1];
  const Halide::Var channel("channel"), phase("phase");
  const auto distance = [&](int access) {
    return operands.Distance(access, operands.nest().axes, operands.coordinates());
  };
  PlanesAlgorithm a;

  // Whole vectors pass the end of a row. Along the other sides, a position counts as a tap.
  std::vector<Side> sides = planes.sides;
  sides[0].pads_after = true;
  std::vector<Expr> pixel(sides.size(), 0), position = {phase};
  pixel[0] = x;
  for (size_t i = 1; i < sides.size(); ++i) position.emplace_back(vars[i + 1]);
  const TapPlace place = LocateTap(operands, sides, pixel, position, sides.size());
  const Expr element = distance(planes.input) + place.distance +
                       channel * operands.DistanceOf(planes.channel_stride);
  a.padded(operands.ThenAxes({x, channel, phase}, 2)) =
      operands.LoadOr(planes.input, element, place.is_inside, 0);

  Halide::Region bounds = {{0, operands.ExprOf(planes.depth)}};
  for (const Side& side : sides) bounds.emplace_back(0, operands.ExprOf(side.taps));
  a.terms = Halide::RDom(bounds, "terms");
  const Expr stride = operands.ExprOf(sides[0].stride);
  std::vector<Expr> read = {x + a.terms[1] / stride, a.terms[0], a.terms[1] % stride};
  read.insert(read.end(), vars.begin() + 2, vars.end());
  Expr weight =
      distance(planes.weights) + a.terms[0] * operands.DistanceOf(planes.weight_channel_stride);
  for (int i = 0; i < std::ssize(sides); ++i) {
    weight += a.terms[i + 1] * operands.DistanceOf(sides[i].weight_stride);
    if (i > 0) read[i + 2] = read[i + 2] * operands.ExprOf(sides[i].stride) + a.terms[i + 1];
  }

  const std::vector<Halide::Var> here = operands.ThenAxes({x, output}, 2);
  a.sum(here) = 0.0F;
  a.sum(here) =
      operands.MultiplyAdd(a.padded(read), operands.Load(planes.weights, weight), a.sum(here));
  a.result = operands.Result({{planes.sums, a.sum(here)}});
  return a;
}

}  // namespace sylvite

#include <format>

#include "schedule/families/algorithms.h"

namespace sylvite {
namespace {

using Halide::Expr;

Expr RowDistance(const Operands& operands, const Contraction& contraction, Expr row) {
  const Dim& rows = operands.nest().axes[1].extent;
  if (!rows.constant()) row = Halide::min(row, operands.ExprOf(rows) - 1);
  Expr distance = 0;
  for (const Contraction::Digit& digit : contraction.digits) {
    const Expr extent = Halide::max(operands.ExprOf(digit.extent), 1);
    const bool last = &digit == &contraction.digits.back();
    distance += (last ? row : row % extent) * operands.DistanceOf(digit.stride);
    row = row / extent;
  }
  return distance;
}

// `row` is the distance to the right operand's row.
Expr LoadColumn(const Operands& operands, const Contraction& contraction, const Expr& row,
                const Expr& column, const Expr& panel, int panel_width) {
  const Axis& columns = operands.nest().axes[0];
  const Expr stride = operands.DistanceOf(columns.strides[contraction.rhs]);
  auto load = [&](const Expr& distance) { return operands.Load(contraction.rhs, row + distance); };
  if (contraction.packed) return load(panel * stride + column * contraction.terms_per_lane);
  const Expr wanted = panel * panel_width + column;
  if (columns.extent == RoundUp(columns.extent, panel_width)) return load(wanted * stride);
  const Expr count = operands.ExprOf(columns.extent);
  // Unlike a select, this loads only one way, so whole panels are read as whole vectors.
  using Halide::Internal::Call;
  const Expr clamped = load(Halide::min(wanted, count - 1) * stride);
  return Call::make(clamped.type(), Call::if_then_else,
                    {panel < count / panel_width, load(wanted * stride), clamped},
                    Call::PureIntrinsic);
}

}  // namespace

ContractionAlgorithm DefineContraction(const Operands& operands, const Contraction& contraction,
                                       int panel_width) {
  const Halide::Var& column = operands.vars()[0];
  const Halide::Var& row = operands.vars()[1];
  const Halide::Var panel_index("panel");
  // The batches' part of a distance.
  auto batch = [&](int access) {
    std::vector<Expr> coordinates = operands.coordinates();
    coordinates[0] = coordinates[1] = 0;
    return operands.Distance(access, operands.nest().axes, coordinates);
  };
  auto arguments = [&](const Expr& first, std::vector<Expr> middle, const Expr& panel) {
    middle.insert(middle.begin(), first);
    middle.push_back(panel);
    middle.insert(middle.end(), operands.vars().begin() + 2, operands.vars().end());
    return middle;
  };

  Halide::Region bounds;
  std::vector<Expr> term_vars;
  for (const Axis& sum : contraction.sums) {
    term_vars.emplace_back(Halide::Var(std::format("term{}", bounds.size())));
    bounds.emplace_back(0, operands.ExprOf(sum.extent));
  }
  const Halide::RDom terms(bounds, "terms");
  std::vector<Expr> term;
  for (int i = 0; i < terms.dimensions(); ++i) term.emplace_back(terms[i]);

  const Halide::Func panel("panel_of_rhs");
  const Expr rhs_row =
      batch(contraction.rhs) + operands.Distance(contraction.rhs, contraction.sums, term_vars);
  panel(arguments(column, term_vars, panel_index)) =
      LoadColumn(operands, contraction, rhs_row, column, panel_index, panel_width);
  const Expr lhs = operands.Load(contraction.lhs,
                                 batch(contraction.lhs) + RowDistance(operands, contraction, row) +
                                     operands.Distance(contraction.lhs, contraction.sums, term));

  const Halide::Func sum("sum");
  const std::vector<Expr> here = arguments(column, {row}, panel_index);
  sum(here) = Halide::Internal::make_zero(lhs.type());
  const Expr rhs = panel(arguments(column, term, panel_index));
  // Halide finds the instruction for several terms only in this plain form.
  sum(here) = contraction.terms_per_lane > 1 ? sum(here) + lhs * rhs
                                             : operands.MultiplyAdd(lhs, rhs, sum(here));

  const Expr product = sum(arguments(column % panel_width, {row}, column / panel_width));
  return {operands.Result({{contraction.product, product}}), sum, panel, panel_index, terms};
}

}  // namespace sylvite

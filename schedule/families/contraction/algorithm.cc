#include "schedule/families/contraction/algorithm.h"

#include <format>
#include <utility>

#include "schedule/halide/repairs/repairs.h"

namespace sylvite {
namespace {

using Halide::Expr;

Expr RowDistance(const Operands& operands, const Contraction& contraction, Expr row) {
  const Dim& rows = operands.nest().axes[1].extent;
  // The last tile moves back over rows already done, if there are any and it may start at any row.
  const int height = contraction.tile.rows;
  const bool overhangs = !rows.constant() || rows.offset() < height ||
                         (contraction.dot->rows > 1 && rows.offset() % height != 0);
  if (overhangs) row = Halide::min(row, operands.ExprOf(rows) - 1);
  Expr distance = 0;
  for (const Contraction::Digit& digit : contraction.digits) {
    const Expr extent = Halide::max(operands.ExprOf(digit.extent), 1);
    const bool last = &digit == &contraction.digits.back();
    Expr higher = row / extent, own = last ? row : row % extent;
    if (!last && !digit.extent.constant()) {
      // A division of signed numbers would take many more steps.
      const Expr quotient = Halide::cast<uint32_t>(row) / Halide::cast<uint32_t>(extent);
      higher =
          Halide::unsafe_promise_clamped(Halide::cast<int32_t>(quotient), 0, operands.ExprOf(rows));
      own = row - higher * extent;
    }
    distance += own * operands.DistanceOf(digit.stride);
    row = higher;
  }
  return distance;
}

// The batches' part of a distance.
Expr BatchDistance(const Operands& operands, int access) {
  std::vector<Expr> coordinates = operands.coordinates();
  coordinates[0] = coordinates[1] = 0;
  return operands.Distance(access, operands.nest().axes, coordinates);
}

}  // namespace

ContractionAlgorithm DefineContraction(const Operands& operands, const Contraction& contraction) {
  const int panel_width = contraction.tile.columns.width();
  const Halide::Var& column = operands.vars()[0];
  const Halide::Var& row = operands.vars()[1];
  const Halide::Var panel_index("panel");
  auto batch = [&](int access) { return BatchDistance(operands, access); };
  auto arguments = [&](const Expr& first, std::vector<Expr> middle, const Expr& panel) {
    middle.insert(middle.begin(), first);
    middle.push_back(panel);
    middle.insert(middle.end(), operands.vars().begin() + 2, operands.vars().end());
    return middle;
  };

  const Dot& dot = *contraction.dot;
  // The links of a chain are spelt out, and are no loop.
  const int link_axis = dot.terms > 1 ? 1 : 0;
  const auto sums = std::span(contraction.sums);
  const size_t inner_axes = contraction.stretch_axes > 0 ? contraction.stretch_axes : sums.size();
  Halide::Region bounds;
  std::vector<Expr> term_vars;
  for (size_t i = 0; i < sums.size(); ++i) {
    term_vars.emplace_back(Halide::Var(std::format("term{}", i)));
    if (i < inner_axes && (dot.chain == 1 || std::cmp_not_equal(i, link_axis)))
      bounds.emplace_back(0, operands.ExprOf(sums[i].extent));
  }
  const Stretches stretches(operands, sums.subspan(inner_axes));
  const Halide::RDom terms(bounds, "terms");
  const auto term = [&](int link) {
    std::vector<Expr> at;
    for (int i = 0; i < terms.dimensions(); ++i) at.emplace_back(terms[i]);
    if (dot.chain > 1) at.insert(at.begin() + link_axis, link);
    return stretches.Within(at);
  };

  const Halide::Func panel("panel_of_rhs");
  const Expr rhs_row =
      batch(contraction.rhs) + operands.Distance(contraction.rhs, contraction.sums, term_vars);
  panel(arguments(column, term_vars, panel_index)) =
      contraction.panel.Load(operands, contraction, rhs_row, column, panel_index);
  const auto left = [&](const Expr& of_row, int link) {
    return operands.Load(contraction.lhs,
                         batch(contraction.lhs) + RowDistance(operands, contraction, of_row) +
                             operands.Distance(contraction.lhs, contraction.sums, term(link)));
  };
  const auto right = [&](const Expr& of_column, int link) -> Expr {
    return panel(arguments(of_column, term(link), panel_index));
  };

  ContractionAlgorithm algorithm = {.sum = Halide::Func("sum"),
                                    .panel = panel,
                                    .panel_index = panel_index,
                                    .terms = terms,
                                    .stretches = stretches};
  Halide::Func& sum = algorithm.sum;
  const std::vector<Expr> here = arguments(column, {row}, panel_index);
  const Expr lhs = left(row, 0), rhs = right(column, 0);
  // A tile may pass the last row or column, and an addend has nothing there.
  const Nest& nest = operands.nest();
  const Node* addition = nest.AdditionTo(contraction.result);
  const int addend = addition != nullptr ? nest.loads.at(addition->inputs[1]) : Nest::kResult;
  const bool starts_from_addend = addition != nullptr && dot.rows == 1 &&
                                  nest.axes[1].strides[addend] == 0 &&
                                  nest.extent(0) == RoundUp(nest.extent(0), panel_width);
  const auto start = [&](const Expr& within) {
    if (!starts_from_addend) return Halide::Internal::make_zero(lhs.type());
    const Expr stride = operands.DistanceOf(nest.axes[0].strides[addend]);
    return operands.StartFor(*addition,
                             batch(addend) + (panel_index * panel_width + within) * stride);
  };
  if (dot.rows > 1) {
    const Halide::Var across("across"), down("down");
    const auto at = [&](std::vector<Expr> within) {
      const std::vector<Expr> rest = arguments(within[2], {within[3]}, panel_index);
      within.resize(2);
      within.insert(within.end(), rest.begin(), rest.end());
      return within;
    };
    Halide::Func& squares = algorithm.squares = Halide::Func("squares");
    const std::vector<Expr> square = at({across, down, column, row});
    squares(square) = 0;
    squares(square) += ProductInSquare(left(2 * row, 0), left(2 * row + 1, 0),
                                       right(2 * column + across, 0), down);
    sum(here) = squares(at({column % 2, row % 2, column / 2, row / 2}));
  } else if (dot.chain > 1) {
    Expr chain;
    for (int link = 0; link < dot.chain; ++link) {
      const Expr product = Halide::widening_mul(Halide::cast<int8_t>(left(row, link)),
                                                Halide::cast<int8_t>(right(column, link)));
      chain = link == 0 ? product : chain + product;
    }
    sum(here) = start(column);
    sum(here) += Halide::cast<int32_t>(chain);
  } else {
    const std::vector<Expr> at = stretches.Within(here);
    sum(at) = start(column);
    // Halide finds the instruction for several terms only in this plain form.
    sum(at) = dot.terms > 1 ? sum(at) + lhs * rhs
                            : operands.MultiplyAdd(lhs, rhs, sum(at), contraction.result->dtype());
  }
  const std::vector<Expr> wanted = arguments(column % panel_width, {row}, column / panel_width);
  const Expr product = contraction.stretch_axes == 0
                           ? Expr(sum(wanted))
                           : operands.ToF16(algorithm.stretches.AddUp(operands, sum, here)(wanted));
  algorithm.result =
      operands.Result({{starts_from_addend ? addition->output() : contraction.result, product}});
  return algorithm;
}

LanesAlgorithm DefineSumInLanes(const Operands& operands, const Contraction& contraction) {
  const Axis& columns = operands.nest().axes[0];
  const Halide::Var &index = operands.vars()[0], &row = operands.vars()[1];
  LanesAlgorithm algorithm = {.step = Halide::Var("panel")};
  const auto at = [&](const Expr& within, const Expr& step) {
    std::vector<Expr> arguments = operands.coordinates();
    arguments[0] = within;
    arguments.insert(arguments.begin() + 2, step);
    return arguments;
  };
  const std::vector<Expr> here = at(index, algorithm.step);
  const auto add_term = [&](Halide::Func sum, const Expr& within, const Expr& k) {
    const auto load = [&](int access, const Expr& distance) {
      return operands.Load(access, BatchDistance(operands, access) + distance +
                                       operands.Distance(access, contraction.sums, {k}));
    };
    // The last step repeats the last column.
    const Expr column = Halide::min(algorithm.step * contraction.lanes + within,
                                    operands.ExprOf(columns.extent) - 1);
    sum(here) = operands.MultiplyAdd(
        load(contraction.lhs, RowDistance(operands, contraction, row)),
        load(contraction.rhs, column * operands.DistanceOf(columns.strides[contraction.rhs])),
        sum(here));
  };

  const Dim& length = contraction.sums[0].extent;
  const Expr blocks = operands.ExprOf(length) / kReduceLanes;
  algorithm.blocks = Halide::RDom(0, blocks, "blocks");
  Halide::Func level = algorithm.levels.emplace_back("partials");
  level(here) = 0.0F;
  add_term(level, index / kReduceLanes, algorithm.blocks * kReduceLanes + index % kReduceLanes);
  for (int count = kReduceLanes; count > 1; count /= 2) {
    const Halide::Func before = std::exchange(level, algorithm.levels.emplace_back("pairs"));
    level(here) = before(at(2 * index, algorithm.step)) + before(at(2 * index + 1, algorithm.step));
  }
  if (length != RoundUp(length, kReduceLanes)) {
    const Expr done = blocks * kReduceLanes;
    algorithm.rest = Halide::RDom(done, operands.ExprOf(length) - done, "rest");
    add_term(level, index, algorithm.rest);
  }
  const Expr product = level(at(index % contraction.lanes, index / contraction.lanes));
  algorithm.result = operands.Result({{contraction.result, product}});
  return algorithm;
}

}  // namespace sylvite

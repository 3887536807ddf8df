#include "schedule/families/stretches.h"

#include <format>
#include <ranges>

#include "schedule/families/registers.h"
#include "schedule/halide/scalar.h"

namespace sylvite {

using Halide::Expr;
using Halide::Func;

Stretches::Stretches(const Operands& operands, std::span<const Axis> axes) {
  Halide::Region bounds;
  for (const Axis& axis : axes) {
    coordinates.emplace_back(Halide::Var(std::format("stretch{}", bounds.size())));
    bounds.emplace_back(0, operands.ExprOf(axis.extent));
  }
  if (!axes.empty()) domain = Halide::RDom(bounds, "stretches");
}

std::vector<Expr> Stretches::Within(std::vector<Expr> here) const {
  here.insert(here.end(), coordinates.begin(), coordinates.end());
  return here;
}

Func Stretches::AddUp(const Operands& operands, const Func& stretch,
                      const std::vector<Expr>& here) {
  std::vector<Expr> each = here;
  for (int i = 0; i < domain.dimensions(); ++i) each.emplace_back(domain[i]);
  total = Func("total");
  total(here) = ScalarExpr(Tensor::FromDoubles(DType::kF32, {}, {-0.0}));
  total(here) = total(here) + operands.FromF16(stretch(each));
  return total;
}

void Stretches::ComputeAt(const Halide::LoopLevel& level, Func stretch, const RegisterTile& tile) {
  if (!total.defined()) {
    stretch.compute_at(level);
    return;
  }
  const int width = tile.columns.width();
  const std::vector<Halide::Var> axes = total.args();
  total.compute_at(level).bound(axes[0], 0, width);
  for (const Halide::Var& outer : axes | std::views::drop(2)) total.bound_extent(outer, 1);
  StartInRegisters(total, width, tile.columns, tile.rows);
  UpdateInRegisters(total, 0, width, tile.columns, LoopsOf(domain));
  stretch.compute_at(total, domain[0]);
}

}  // namespace sylvite

#pragma once

// A sum of f16 in several stretches, as ir/half_sums.h describes it.

#include <Halide.h>

#include <span>
#include <vector>

#include "schedule/families/product.h"
#include "schedule/halide/operands.h"

namespace sylvite {

struct Stretches {
  // `axes` are those of the sum that lie outside a stretch. There may be none.
  Stretches(const Operands& operands, std::span<const Axis> axes);

  // `here`, and then the stretch's own coordinates. The Func of one stretch is defined over these.
  std::vector<Halide::Expr> Within(std::vector<Halide::Expr> here) const;
  // The whole sum at `here`, in f32, from that Func.
  Halide::Func AddUp(const Operands& operands, const Halide::Func& stretch,
                     const std::vector<Halide::Expr>& here);
  // Computes the whole sum at `level`, which is where `stretch` would be if it were the only one.
  void ComputeAt(const Halide::LoopLevel& level, Halide::Func stretch, const RegisterTile& tile);

  std::vector<Halide::Expr> coordinates;
  Halide::RDom domain;
  Halide::Func total;  // Undefined if there is only one.
};

}  // namespace sylvite

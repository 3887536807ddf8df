// CumSum, CumProd and Det.

#include <format>

#include "frontend/ops/lines.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "runtime/routines.h"

namespace sylvite {

Lines LinesAlong(Builder& b, const Shape& shape, const Dim& axis) {
  const int rank = static_cast<int>(shape.size());
  const Axes chosen(b, {axis}, rank);
  Lines lines = {0, 0, 0};
  for (int i = 0; i < rank; ++i) {
    lines.outer = lines.outer + chosen.Contains(i) * Product(Subshape(shape, 0, i));
    lines.length = lines.length + chosen.Contains(i) * shape[i];
    lines.inner = lines.inner + chosen.Contains(i) * Product(Subshape(shape, i + 1, rank));
  }
  return lines;
}

const Value* Accumulate(Builder& b, const Value* x, const Lines& lines, Fn combine, bool exclusive,
                        bool reverse) {
  const DType wide = IsFloat(x->dtype()) ? x->dtype() : DType::kI64;
  const Combiner combiner = combine == Fn::kMul ? Combiner::kMul : Combiner::kAdd;
  const Routine routine{
      wide == DType::kF32   ? "SylviteAccumulateF32"
      : wide == DType::kF64 ? "SylviteAccumulateF64"
                            : "SylviteAccumulateI64",
      {lines.outer, lines.length, lines.inner, static_cast<int64_t>(combiner), exclusive, reverse},
      {{wide, x->shape()}}};
  return b.Emit(Cast{x->dtype()}, {b.Emit(routine, {b.Emit(Cast{wide}, {x})})});
}

Importer Cumulative(Fn combine) {
  return [combine](NodeContext& node) {
    Builder& b = node.builder();
    const Value* x = node.input(0);
    RequireRank(x, 1, "the input");
    const Dim axis = b.ReadDims(AsScalar(b, node.input(1), "axis"))[0];
    return Values{Accumulate(b, x, LinesAlong(b, x->shape(), axis), combine, node.Flag("exclusive"),
                             node.Flag("reverse"))};
  };
}

Values ImportDet(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const Shape batch = Subshape(x->shape(), 0, x->rank() - 2);
  const Dim n = x->shape().back();
  x = b.Conform(x, Join({batch, {n, n}}),
                std::format("the matrices of shape {} are not square", ToString(x->shape())));
  const Routine routine{
      "SylviteDeterminant", {Product(batch), n}, {{DType::kF64, batch}, {DType::kF64, {n, n}}}};
  return {b.Emit(Cast{x->dtype()}, {b.Emit(routine, {b.Emit(Cast{DType::kF64}, {x})})})};
}

}  // namespace sylvite

#include "frontend/ops/heads.h"

#include <format>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"

namespace sylvite {

const Value* SplitHeads(Builder& b, const Value* x, const Dim& heads, std::string_view what) {
  RequireExactRank(x, 3, what);
  const Shape& shape = x->shape();
  const Dim size = DivideEvenly(b, shape[2], heads, std::format("the hidden size of {}", what));
  return MoveAxis(b, b.Emit(Reshape{{shape[0], shape[1], heads, size}}, {x}), 2, 1);
}

const Value* MergeHeads(Builder& b, const Value* x) {
  const Shape& shape = x->shape();
  return b.Emit(Reshape{{shape[0], shape[2], shape[1] * shape[3]}}, {MoveAxis(b, x, 1, 2)});
}

const Value* MultiplyHeads(Builder& b, const Value* left, const Value* right) {
  const Shape& shape = left->shape();
  const Dim& shared = right->shape()[1];
  const Dim each = DivideEvenly(b, shape[1], shared, "the number of query heads");
  left = b.Emit(Reshape{{shape[0], shared, each * shape[2], shape[3]}}, {left});
  return b.Emit(Reshape{{shape[0], shape[1], shape[2], right->shape()[3]}},
                {b.Emit(MatMul{}, {left, right})});
}

Formula Scores(Builder& b, const Value* query, const Value* key, std::optional<double> scale) {
  const Formula products(b, MultiplyHeads(b, query, b.Emit(Transpose{{0, 1, 3, 2}}, {key})));
  if (scale) return products * *scale;
  return products * (1.0 / SquareRoot(DimAs(b, query->shape()[3], products.dtype())));
}

}  // namespace sylvite

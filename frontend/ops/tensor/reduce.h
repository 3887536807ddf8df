#pragma once

#include <functional>

#include "frontend/node_context.h"
#include "frontend/ops/shapes.h"
#include "ir/math/formula.h"

namespace sylvite {

// Reduces tensors of one shape over some of their axes, and leaves those with extent 1.
class Reducer {
 public:
  Reducer(Builder& b, Shape shape, const Axes& axes);

  Formula Fold(Fn combine, Formula x) const;
  Formula Sum(Formula x) const { return Fold(Fn::kAdd, x); }
  Formula Mean(Formula x) const;

  const Shape& kept() const { return kept_; }  // The shape of those results.

 private:
  // These give the results' elements, in a shape of their own.
  const Value* FoldStaticAxes(Fn combine, const Value* x) const;
  const Value* FoldRunTimeAxes(Fn combine, const Value* x) const;
  const Value* FoldAxes(Fn combine, const Value* x) const;

  Builder& b_;
  Axes axes_;
  Shape shape_;
  Shape kept_, folded_;  // Each extent of `shape_` is in one of these, and 1 in the other.
};

// For an operator with `axes` and `keepdims`. `compute` gets input 0, and its result is converted
// to that one's type.
Values ImportReduction(NodeContext& node,
                       const std::function<Formula(const Reducer&, Formula)>& compute);

}  // namespace sylvite

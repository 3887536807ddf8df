#include <unordered_set>

#include "schedule/families/rows/algorithm.h"
#include "schedule/halide/repairs/repairs.h"
#include "schedule/halide/scalar.h"

namespace sylvite {
namespace {

using Halide::Expr;
using Halide::Func;

class RowsDefiner {
 public:
  RowsDefiner(const Operands& operands, const Rows& rows)
      : operands_(operands), rows_(rows), others_(operands.vars()) {
    others_.erase(others_.begin() + rows.axis());
  }

  RowsAlgorithm Define() {
    const Nest& nest = operands_.nest();
    std::unordered_set<const Value*> spread;
    for (const Node* node : nest.computed) {
      for (const Value* input : node->inputs) {
        if (input->From<Broadcast>() != nullptr) spread.insert(input->producer->inputs[0]);
      }
    }
    algorithm_.kept.resize(rows_.kept.size());
    for (const Node* node : nest.computed) {
      const Value* value = node->output();
      const auto kept = std::ranges::find(rows_.kept, value);
      Func func;
      if (const auto* reduce = node->As<Reduce>()) {
        func = DefineFold(reduce->combine, node->inputs[0]);
      } else if (kept != rows_.kept.end()) {
        func = algorithm_.kept[kept - rows_.kept.begin()] = Stage("kept", value, operands_.vars());
      } else if (spread.contains(value)) {
        func = algorithm_.per_row.emplace_back(Stage("per_row", value, others_));
      } else {
        continue;
      }
      provided_[value] = FromStorage(func(func.args()), value->dtype());
    }
    algorithm_.result = operands_.Result(provided_);
    return algorithm_;
  }

 private:
  Func Stage(const char* name, const Value* value, const std::vector<Halide::Var>& vars) const {
    Func func(name);
    func(vars) = ToStorage(operands_.Compute(value, provided_));
    return func;
  }

  // The nest's coordinates, with this position on the reduced axis.
  std::vector<Expr> At(const Expr& position) const {
    std::vector<Expr> coordinates = operands_.coordinates();
    coordinates[rows_.axis()] = position;
    return coordinates;
  }

  Func DefineFold(Fn fn, const Value* operand) {
    auto combine = [&](const Expr& a, const Expr& b) { return ApplyFn(fn, {a, b}); };
    const Func element = Stage("element", operand, operands_.vars());
    const Expr identity = ToStorage(ScalarExpr(Identity(fn, operand->dtype())));
    const Dim& length = operands_.nest().axes[rows_.axis()].extent;
    RowsAlgorithm::Fold fold;
    Expr start = identity;
    Expr done = 0;
    if (rows_.along_last && !ProvablyAtMost(length, kReduceLanes - 1)) {
      static_assert(kReduceLanes == 16);
      const std::vector<Halide::Var>& vars = operands_.vars();
      const Halide::Var& lane = vars[0];
      done = operands_.ExprOf(length) / kReduceLanes * kReduceLanes;
      const Expr blocks = operands_.ExprOf(length) / kReduceLanes;
      auto block = [&](const Expr& index) { return element(At(index * kReduceLanes + lane)); };
      const Func partials = fold.partials = Func("partials");
      partials(vars) = identity;
      // The first of the extremes wins however they are grouped, and in fours they wait less.
      Expr grouped = 0;
      if ((fn == Fn::kMin || fn == Fn::kMax) && !ProvablyAtMost(length, 8 * kReduceLanes - 1)) {
        const Expr first = 4 * fold.blocks.emplace_back(0, blocks / 4, "four").x;
        partials(vars) =
            combine(Veil(partials(vars)), combine(combine(block(first), block(first + 1)),
                                                  combine(block(first + 2), block(first + 3))));
        grouped = blocks / 4 * 4;
      }
      partials(vars) =
          combine(Veil(partials(vars)),
                  block(fold.blocks.emplace_back(grouped, blocks - grouped, "block").x));
      const Func quarters = fold.quarters = Func("quarters");
      quarters(vars) = combine(combine(partials(At(lane)), partials(At(lane + 8))),
                               combine(partials(At(lane + 4)), partials(At(lane + 12))));
      start = combine(combine(quarters(At(0)), quarters(At(2))),
                      combine(quarters(At(1)), quarters(At(3))));
    }
    const Func total = fold.total = Func("total");
    total(others_) = start;
    if (!rows_.along_last || length != RoundUp(length, kReduceLanes)) {
      fold.rest = Halide::RDom(done, operands_.ExprOf(length) - done, "rest");
      total(others_) = combine(Veil(total(others_)), element(At(fold.rest)));
    }
    algorithm_.folds.push_back(fold);
    return total;
  }

  const Operands& operands_;
  const Rows& rows_;
  std::vector<Halide::Var> others_;
  Provided provided_;
  RowsAlgorithm algorithm_;
};

}  // namespace

RowsAlgorithm DefineRows(const Operands& operands, const Rows& rows) {
  return RowsDefiner(operands, rows).Define();
}

}  // namespace sylvite

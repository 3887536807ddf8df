#include "ir/passes/tables.h"

#include <optional>

#include "ir/math.h"
#include "ir/math/formula.h"
#include "ir/passes/patterns.h"

namespace sylvite {

const Value* TableLookup::From(Builder& b, const BlockMatrix& matrix) const {
  const Formula index = Formula(b, indices).To(DType::kI64);
  const int64_t rows = table->shape().end()[-2].offset();
  const Formula near = Apply(Fn::kMax, {Apply(Fn::kMin, {index, rows - 1}), -rows});
  const Value* picked = matrix.TakeColumns(b, Select(near < 0, near + rows, near).value());
  Shape shape = indices->shape();
  shape.back() = table->shape().back();
  return Convert(b, b.Emit(Reshape{shape}, {picked}), table->dtype());
}

std::optional<TableLookup> MatchTableLookup(const Gather& gather, const Values& inputs) {
  const Value *table = Unbroadcast(inputs[0]), *indices = Unbroadcast(inputs[1]);
  const Shape& shape = table->shape();
  // The indices must be repeated along the rows, and the table along nothing but its first axes.
  const bool suits = IsFloat(table->dtype()) && gather.axis == table->rank() - 2 &&
                     StaticExtents(shape) &&
                     table->type.count() == shape.end()[-2] * shape.back() &&
                     shape.end()[-2] == inputs[0]->shape().end()[-2] &&
                     shape.back() == inputs[0]->shape().back() &&
                     indices->type.count() * shape.back() == inputs[1]->type.count() &&
                     indices->shape().back() == 1;
  return suits ? std::optional(TableLookup{table, indices}) : std::nullopt;
}

}  // namespace sylvite

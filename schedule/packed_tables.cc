#include "schedule/packed_tables.h"

#include <cstdint>
#include <cstring>
#include <optional>

namespace sylvite {
namespace {

// Whether `table` is [columns, depth] and `weights` are its transpose.
bool IsTranspose(const Tensor& table, const Tensor& weights, int64_t depth, int64_t columns) {
  const int64_t size = ByteSize(table.dtype());
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t k = 0; k < depth; ++k) {
      if (std::memcmp(&table.bytes()[(column * depth + k) * size],
                      &weights.bytes()[(k * columns + column) * size], size) != 0)
        return false;
    }
  }
  return true;
}

}  // namespace

void PackedTables::Offer(const Nest& nest, const TiledProduct& product, const Tensor& weights) {
  const Dim& columns = nest.extent(0);
  if (product.dot->terms == 1 && product.more_weights == nullptr && product.HasPlainRows(nest) &&
      nest.axes.size() == 2 && product.sums[0].strides[product.rhs] == columns &&
      product.SumLength() * columns == weights.count())
    matrices_.push_back({nest, product, &weights});
}

std::optional<Tensor> PackedTables::Redirect(Nest& nest, Table& table,
                                             const Tensor& constant) const {
  for (const Matrix& matrix : matrices_) {
    const int64_t depth = matrix.product.SumLength().offset();
    // The gathered axis spans the whole table, so the other axes stay within a row.
    if (constant.dtype() != matrix.weights->dtype() ||
        constant.count() != matrix.weights->count() || table.extent != matrix.nest.extent(0) ||
        table.stride != depth ||
        !IsTranspose(constant, *matrix.weights, depth, table.extent.offset()))
      continue;
    table.panel_width = matrix.product.panel.width;
    table.stride = table.stride * table.panel_width;
    Dim& offset = nest.accesses[table.access].offset;
    offset = offset * table.panel_width;
    for (Axis& axis : nest.axes)
      axis.strides[table.access] = axis.strides[table.access] * table.panel_width;
    Matrix copy = matrix;
    return matrix.product.panel.Pack(copy.nest, copy.product, *matrix.weights);
  }
  return std::nullopt;
}

}  // namespace sylvite

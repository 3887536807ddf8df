#include <algorithm>
#include <cstring>
#include <format>
#include <ranges>

#include "ir/evaluate.h"
#include "schedule/families/panel.h"
#include "schedule/families/product.h"
#include "schedule/halide/operands.h"

namespace sylvite {
namespace {

// The right operand as [batches..., sums..., columns], without the batches that share it.
struct Layout {
  Shape extents;
  std::vector<Dim> strides;
};

Layout LayoutOf(const Nest& nest, const TiledProduct& product) {
  Layout layout;
  auto add = [&](const Axis& axis) {
    layout.extents.push_back(axis.extent);
    layout.strides.push_back(axis.strides[product.rhs]);
  };
  for (const Axis& batch : nest.axes | std::views::drop(2) | std::views::reverse) {
    if (batch.strides[product.rhs] != 0) add(batch);
  }
  std::ranges::for_each(product.sums | std::views::reverse, add);
  layout.extents.back() = layout.extents.back() - product.spare_terms;
  add(nest.axes[0]);
  return layout;
}

// Splits the innermost sum into the terms of one instruction, the links of a chain, and the rest.
// The rows of the panels that one instruction takes are interleaved to match.
Tensor Interleave(TiledProduct& product, const Tensor& packed, int64_t width) {
  const int terms = product.dot->terms;
  size_t rest = 0;
  for (const int part : {terms, product.dot->chain}) {
    if (part == 1) continue;
    Axis inner = product.sums[rest];
    Axis& outer = product.sums[rest];
    inner.extent = part;
    outer.extent = FloorDiv(outer.extent, part);
    for (Dim& stride : outer.strides) stride = stride * part;
    product.sums.insert(product.sums.begin() + static_cast<ptrdiff_t>(rest++), inner);
  }
  if (terms == 1) return packed;
  product.sums[0].strides[product.rhs] = 1;
  const int64_t group = terms * width;
  return packed.Strided({packed.count() / group, width, terms}, {group, 1, width}, 0)
      .Reshaped(packed.extents());
}

// Each run of `depth` rows becomes the panels, side by side.
void CopyToPanels(const Tensor& plain, int64_t depth, const Panel& panel, std::span<std::byte> to) {
  const int64_t columns = plain.extents().back();
  const int64_t size = ByteSize(plain.dtype());
  for (int64_t row = 0; row * columns < plain.count(); ++row) {
    for (int64_t first = 0; first < columns; first += panel.width) {
      const int64_t slot = (row / depth * panel.count + first / panel.width) * depth + row % depth;
      std::memcpy(&to[slot * panel.width * size], &plain.bytes()[(row * columns + first) * size],
                  std::min<int64_t>(panel.width, columns - first) * size);
    }
  }
}

}  // namespace

bool Panel::CanPack(const Nest& nest, const TiledProduct& product, const Tensor& weights) {
  const Layout layout = LayoutOf(nest, product);
  return nest.accesses[product.rhs].offset.constant() && StaticExtents(layout.strides) &&
         StaticExtents(layout.extents) && ProvablyAtMost(Product(layout.extents), weights.count());
}

std::string Panel::Identity(const Nest& nest, const TiledProduct& product, const Tensor& weights) {
  // Weights differ early. Two that do not would only share a width, which does no harm.
  const std::string_view start(weights.data<char>(), std::min<size_t>(weights.bytes().size(), 256));
  const Layout layout = LayoutOf(nest, product);
  return std::format("{} {} {} {} {}", ToString(layout.extents), ToString(layout.strides),
                     ToString(nest.accesses[product.rhs].offset), product.dot->terms, start);
}

Tensor Panel::Pack(Nest& nest, TiledProduct& product, const Tensor& weights) const {
  const Layout layout = LayoutOf(nest, product);
  Tensor plain =
      weights.Strided(StaticExtents(layout.extents).value(), StaticExtents(layout.strides).value(),
                      std::exchange(nest.accesses[product.rhs].offset, 0).constant().value());
  if (product.spare_terms > 0) {
    Pad pad{Shape(layout.extents.size(), 0), Shape(layout.extents.size(), 0)};
    pad.after.end()[-2] = product.spare_terms;
    plain = EvaluateOp(pad, {plain, Tensor(plain.dtype(), {})});
  }
  int64_t stride = width;
  auto place = [&](Axis& axis, int64_t extent) {
    axis.strides[product.rhs] = stride;
    stride *= extent;
  };
  for (Axis& sum : product.sums) place(sum, sum.extent.constant().value());
  const int64_t depth = stride / width;
  place(nest.axes[0], count);  // From now on, this is the stride from one panel to the next.
  for (Axis& batch : nest.axes | std::views::drop(2)) {
    if (batch.strides[product.rhs] != 0) place(batch, batch.extent.constant().value());
  }

  const Tensor* more = product.more_weights;
  const int64_t more_depth = more != nullptr ? more->count() / more->extents().back() : 0;
  Tensor packed(weights.dtype(), {stride + more_depth * width * count});
  CopyToPanels(plain, depth, *this, packed.mutable_bytes());
  if (more != nullptr)
    CopyToPanels(*more, more_depth, *this,
                 packed.mutable_bytes().subspan(stride * ByteSize(weights.dtype())));
  return Interleave(product, packed, width);
}

Halide::Expr Panel::Load(const Operands& operands, const TiledProduct& product,
                         const Halide::Expr& row, const Halide::Expr& column,
                         const Halide::Expr& position) const {
  using Halide::Expr;
  const Axis& columns = operands.nest().axes[0];
  const Vectors tile = product.tile.columns;
  const Expr stride = operands.DistanceOf(columns.strides[product.rhs]);
  auto load = [&](const Expr& distance) { return operands.Load(product.rhs, row + distance); };
  if (is_packed && width == tile.width())
    return load(position * stride + column * product.dot->terms);
  if (is_packed) {
    // Counting in vectors shows Halide that each lies within one panel.
    const Expr vector = position * tile.count + column / tile.lanes;
    const int per_panel = width / tile.lanes;
    return load(vector / per_panel * stride +
                (vector % per_panel * tile.lanes + column % tile.lanes) * product.dot->terms);
  }
  const Expr wanted = position * tile.width() + column;
  if (columns.extent == RoundUp(columns.extent, tile.width())) return load(wanted * stride);
  const Expr extent = operands.ExprOf(columns.extent);
  // Unlike a select, this loads only one way, so whole panels are read as whole vectors.
  using Halide::Internal::Call;
  const Expr clamped = load(Halide::min(wanted, extent - 1) * stride);
  return Call::make(clamped.type(), Call::if_then_else,
                    {position < extent / tile.width(), load(wanted * stride), clamped},
                    Call::PureIntrinsic);
}

}  // namespace sylvite

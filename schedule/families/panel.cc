#include "schedule/families/panel.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "ir/passes/use_quads.h"

namespace sylvite {
namespace {

// The right operand as [batches..., sums..., columns], without the batches that share it.
struct Layout {
  Shape extents;
  std::vector<Dim> strides;
};

Layout LayoutOf(const Nest& nest) {
  const Contraction& contraction = *nest.contraction();
  Layout layout;
  auto add = [&](const Axis& axis) {
    layout.extents.push_back(axis.extent);
    layout.strides.push_back(axis.strides[contraction.rhs]);
  };
  for (const Axis& batch : nest.axes | std::views::drop(2) | std::views::reverse) {
    if (batch.strides[contraction.rhs] != 0) add(batch);
  }
  std::ranges::for_each(contraction.sums | std::views::reverse, add);
  add(nest.axes[0]);
  return layout;
}

// Interleaves each `terms` rows of the panels, and splits the innermost sum to match.
Tensor Interleave(Contraction& contraction, const Tensor& packed, int64_t width, int terms) {
  Axis within = contraction.sums[0];
  Axis& groups = contraction.sums[0];
  groups.extent = FloorDiv(groups.extent, terms);
  for (Dim& stride : groups.strides) stride = stride * terms;
  within.extent = terms;
  within.strides[contraction.rhs] = 1;
  contraction.sums.insert(contraction.sums.begin(), within);
  contraction.terms_per_lane = terms;
  const int64_t group = terms * width;
  return packed.Strided({packed.count() / group, width, terms}, {group, 1, width}, 0)
      .Reshaped(packed.extents());
}

// Each run of `depth` rows becomes panels, side by side, whose last is filled up with zeros.
void CopyToPanels(const Tensor& plain, int64_t depth, int panel_width, std::span<std::byte> to) {
  const int64_t columns = plain.extents().back();
  const int64_t panels = (columns + panel_width - 1) / panel_width;
  const int64_t size = ByteSize(plain.dtype());
  for (int64_t row = 0; row * columns < plain.count(); ++row) {
    for (int64_t panel = 0; panel < panels; ++panel) {
      const int64_t first = panel * panel_width;
      const int64_t slot = (row / depth * panels + panel) * depth + row % depth;
      std::memcpy(&to[slot * panel_width * size], &plain.bytes()[(row * columns + first) * size],
                  std::min<int64_t>(panel_width, columns - first) * size);
    }
  }
}

}  // namespace

bool CanPack(const Nest& nest, const Tensor& weights) {
  const Layout layout = LayoutOf(nest);
  return nest.accesses[nest.contraction()->rhs].offset.constant() &&
         StaticExtents(layout.strides) && StaticExtents(layout.extents) &&
         ProvablyAtMost(Product(layout.extents), weights.count());
}

int TermsPerLane(const Nest& nest, const Tensor& weights, const IntegerUnit& unit) {
  const Contraction& contraction = *nest.contraction();
  const Axis& inner = contraction.sums[0];
  if (contraction.product->dtype() != DType::kI32 || inner.strides[contraction.lhs] != 1) return 1;
  const int64_t terms = inner.extent.constant().value();
  const DType left = nest.accesses[contraction.lhs].base->dtype();
  if (terms % 4 == 0 && left == QuadType(unit) && SuitsQuads(weights, unit)) return 4;
  auto is_narrow = [](DType dtype) { return dtype == DType::kI8 || dtype == DType::kI16; };
  return unit.pairs && terms % 2 == 0 && is_narrow(left) && is_narrow(weights.dtype()) ? 2 : 1;
}

Tensor PackWeights(Nest& nest, const Tensor& weights, int panel_width, int terms_per_lane) {
  Contraction& contraction = *nest.contraction();
  Access& access = nest.accesses[contraction.rhs];
  const Layout layout = LayoutOf(nest);
  const Tensor plain =
      weights.Strided(StaticExtents(layout.extents).value(), StaticExtents(layout.strides).value(),
                      access.offset.constant().value());

  access.offset = 0;
  contraction.packed = true;
  int64_t stride = panel_width;
  auto place = [&](Axis& axis, int64_t extent) {
    axis.strides[contraction.rhs] = stride;
    stride *= extent;
  };
  for (Axis& sum : contraction.sums) place(sum, sum.extent.constant().value());
  const int64_t depth = stride / panel_width;
  const int64_t columns = plain.extents().back();
  const int64_t panels = (columns + panel_width - 1) / panel_width;
  place(nest.axes[0], panels);  // From now on, the stride from one panel to the next.
  for (Axis& batch : nest.axes | std::views::drop(2)) {
    if (batch.strides[contraction.rhs] != 0) place(batch, batch.extent.constant().value());
  }

  Tensor packed(weights.dtype(), {stride});
  CopyToPanels(plain, depth, panel_width, packed.mutable_bytes());
  return terms_per_lane > 1 ? Interleave(contraction, packed, panel_width, terms_per_lane) : packed;
}

Tensor AppendTaps(const Tensor& packed, const Tensor& taps, int panel_width) {
  const int64_t depth = taps.count() / taps.extents().back();
  Tensor both(DType::kF32,
              {packed.count() + depth * RoundUp(taps.extents().back(), panel_width).offset()});
  std::ranges::copy(packed.bytes(), both.mutable_bytes().begin());
  CopyToPanels(taps, depth, panel_width, both.mutable_bytes().subspan(packed.bytes().size()));
  return both;
}

}  // namespace sylvite

#include "ir/passes/use_winograd.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/passes/mosaic.h"
#include "ir/passes/patterns.h"
#include "ir/passes/trim_windows.h"
#include "ir/rewrite.h"
#include "ir/typical_extents.h"
#include "ir/winograd.h"

namespace sylvite {
namespace {

// Costs are in multiply-adds. This is for transforming one input or one sum.
constexpr double kTransformCost = 16;
// Reading a weight from main memory.
constexpr double kWeightCost = 16;
// With fewer channels than the widest vector has lanes, the transforms do not vectorise.
constexpr int64_t kFewestChannels = 16;

double Tiles(const Sliding& sliding, int step) {
  double tiles = 1;
  for (const Dim& extent : sliding.extents) {
    const int64_t side =
        std::min(extent.range().max, extent.constant().value_or(typical::kImageSide));
    tiles *= std::ceil(static_cast<double>(side) / step);
  }
  return tiles;
}

// A side of 3 stands for the direct method.
double Cost(const Sliding& sliding, const Ints& weights, int side) {
  const auto filters = static_cast<double>(weights[2] * weights[3]);
  const double transforms =
      side == 3 ? 0 : kTransformCost * static_cast<double>(weights[2] + weights[3]);
  const double arithmetic = Tiles(sliding, side - 2) * (filters + transforms);
  const double reading = filters * kWeightCost;
  // The two overlap, but not wholly.
  return side * side * (std::max(arithmetic, reading) + std::min(arithmetic, reading) / 3);
}

// The transforms must not overflow, nor spread a weight that is not finite. And with a filter of
// whole numbers, or of halves, quarters and so on, the direct sum of small integers is exact, which
// models that count rely on.
bool SurvivesTransform(const Tensor& weights) {
  constexpr float kLargestWeight = 0x1p32, kFinestStep = 0x1p-8;
  const int64_t filters = weights.extents()[3];
  std::vector<bool> has_fraction(filters), has_weight(filters);
  for (int64_t i = 0, count = weights.count(); i < count; ++i) {
    const float weight = weights.data<float>()[i];
    if (!(std::abs(weight) <= kLargestWeight)) return false;
    if (weight == 0 || has_fraction[i % filters]) continue;
    has_weight[i % filters] = true;
    has_fraction[i % filters] = weight / kFinestStep != std::trunc(weight / kFinestStep);
  }
  return has_fraction == has_weight;
}

bool Suits(const Conv& conv, const Value* images, const Ints& extents) {
  const Ints ones = {1, 1};
  if (conv.groups != 1 || conv.sliding.strides != ones || conv.sliding.dilations != ones ||
      extents[0] != 3 || extents[1] != 3 || std::min(extents[2], extents[3]) < kFewestChannels) {
    return false;
  }
  // The kernel supplies padding by reading the nearest element, so there must be one.
  return std::ranges::all_of(Ints{0, 1}, [&](int64_t axis) {
    const Dim& extent = images->shape()[axis + 1];
    return ProvablyAtMost(1, extent) || ProvablyAtMost(conv.sliding.extents[axis], extent);
  });
}

const Value* Replace(Builder& builder, const Conv& conv, const Values& inputs,
                     const std::string& origin, Remarks& remarks, bool for_halves) {
  const Tensor* stored = StoredConstant(inputs[1]);
  if (stored == nullptr || inputs[1]->dtype() != DType::kF32) return nullptr;
  const std::optional<Mosaic> mosaic = Mosaic::Of(conv.sliding, inputs[0]);
  const Conv plain = mosaic ? Conv{mosaic->sliding(), conv.groups} : conv;
  const Ints& extents = stored->extents();
  const int side = std::min(BestWinogradSide(plain, inputs[0], extents), for_halves ? 4 : 6);
  if (side == 3) return nullptr;
  if (mosaic) {
    const double copying =
        Tiles(plain.sliding, 1) * kTransformCost * static_cast<double>(extents[2] + extents[3]);
    if (Cost(plain.sliding, extents, side) + copying >=
        Cost(conv.sliding, extents, 3) * ShareAfterSplitting(conv, inputs[0], extents))
      return nullptr;
  }

  const Tensor weights =
      IsHalf(stored->dtype()) ? EvaluateOp(Cast{DType::kF32}, {*stored}) : *stored;
  if (!SurvivesTransform(weights)) {
    remarks
        ["A 3x3 convolution is summed directly, without Winograd's method, which could spoil the "
         "results of "
         "a filter that holds only multiples of 1/256, or a weight beyond 2^32."]
            .push_back(origin);
    return nullptr;
  }
  const Value* results = builder.Emit(Winograd{plain.sliding, weights},
                                      {mosaic ? mosaic->Assemble(builder, inputs[0]) : inputs[0],
                                       builder.Literal(winograd::TransformWeights(weights, side))});
  return mosaic ? mosaic->TakeApart(builder, results) : results;
}

}  // namespace

int BestWinogradSide(const Conv& conv, const Value* images, const Ints& weights) {
  if (!Suits(conv, images, weights)) return 3;
  return std::ranges::min({3, 4, 6}, {},
                          [&](int side) { return Cost(conv.sliding, weights, side); });
}

Graph UseWinograd(const Graph& graph, Remarks& remarks, bool for_halves) {
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const auto* conv = node.As<Conv>();
    const Value* replaced = conv != nullptr
                                ? Replace(builder, *conv, inputs, node.origin, remarks, for_halves)
                                : nullptr;
    return replaced != nullptr ? std::optional(Values{replaced}) : std::nullopt;
  });
}

}  // namespace sylvite

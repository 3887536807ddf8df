#include "ir/passes/use_winograd.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"
#include "ir/passes/mosaic.h"
#include "ir/passes/patterns.h"
#include "ir/passes/trim_windows.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"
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

double Tiles(const Sliding& sliding, int64_t step) {
  double tiles = 1;
  for (const Dim& extent : sliding.extents) {
    const int64_t side =
        std::min(extent.range().max, extent.constant().value_or(typical::kImageSide));
    tiles *= std::ceil(static_cast<double>(side) / static_cast<double>(step));
  }
  return tiles;
}

// The direct method is a tile as large as the window.
double Cost(const Sliding& sliding, const Ints& weights, int64_t side) {
  const auto filters = static_cast<double>(weights[2] * weights[3]);
  const double transforms =
      side == weights[0] ? 0 : kTransformCost * static_cast<double>(weights[2] + weights[3]);
  const double arithmetic = Tiles(sliding, side - weights[0] + 1) * (filters + transforms);
  const double reading = filters * kWeightCost;
  // The two overlap, but not wholly.
  return static_cast<double>(side * side) *
         (std::max(arithmetic, reading) + std::min(arithmetic, reading) / 3);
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
      extents[0] != extents[1] || std::min(extents[2], extents[3]) < kFewestChannels) {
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
  const Ints& extents = stored->extents();
  if (for_halves && extents[0] != 3) return nullptr;
  const auto mosaic = extents[0] == 3 ? Mosaic::Of(conv.sliding, inputs[0]) : std::nullopt;
  const Conv plain = mosaic ? Conv{mosaic->sliding(), conv.groups} : conv;
  const int side = std::min(BestWinogradSide(plain, inputs[0], extents), for_halves ? 4 : 6);
  if (side == 0) return nullptr;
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
        ["A convolution is summed directly, without Winograd's method, which could spoil the "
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

// Each slice of the result is a Conv of one image, whose channels are those of the slices that it
// reads.
const Value* ReplaceInVolume(Builder& builder, const Conv& conv, const Values& inputs,
                             const std::string& origin, Remarks& remarks, bool for_halves) {
  constexpr int64_t kMostSlices = 3;
  const Tensor* stored = StoredConstant(inputs[1]);
  if (stored == nullptr || conv.groups != 1 || stored->extents()[0] > kMostSlices) return nullptr;
  const Ints& taps = stored->extents();
  const Sliding& sliding = conv.sliding;
  const Shape& shape = inputs[0]->shape();
  Pad pad = {Shape(5, 0), Shape(5, 0)};
  pad.before[1] = sliding.before[0];
  pad.after[1] = Max(Overhang(sliding, ToShape(taps), shape, 0), 0);
  const Value* padded = builder.Emit(pad, {inputs[0], builder.Scalar(inputs[0]->dtype(), 0)});
  Slice slice = {Shape(5, 0), {1, sliding.strides[0], 1, 1, 1}, shape};
  slice.shape[1] = sliding.extents[0];
  Values slices;
  for (int64_t tap = 0; tap < taps[0]; ++tap) {
    slice.starts[1] = tap * sliding.dilations[0];
    slices.push_back(builder.Emit(slice, {padded}));
  }

  const Dim channels = taps[0] * taps[3];
  const Value* images =
      builder.Emit(Reshape{{shape[0] * sliding.extents[0], shape[2], shape[3], channels}},
                   {builder.Emit(Concat{4}, slices)});
  const Value* weights = builder.Emit(Reshape{{taps[1], taps[2], channels, taps[4]}},
                                      {builder.Emit(Transpose{{1, 2, 0, 3, 4}}, {inputs[1]})});
  const auto rest = [](const auto& list) { return std::vector(list.begin() + 1, list.end()); };
  const Conv flat = {
      {rest(sliding.strides), rest(sliding.dilations), rest(sliding.before), rest(sliding.extents)},
      1};
  const Value* results = Replace(builder, flat, {images, weights}, origin, remarks, for_halves);
  if (results == nullptr) return nullptr;
  return builder.Emit(
      Reshape{{shape[0], sliding.extents[0], sliding.extents[1], sliding.extents[2], taps[4]}},
      {results});
}

}  // namespace

int BestWinogradSide(const Conv& conv, const Value* images, const Ints& weights) {
  if (!Suits(conv, images, weights)) return 0;
  int best = 0;
  double least = Cost(conv.sliding, weights, weights[0]);
  for (const int side : {4, 6}) {
    // A tile of more results would round too much.
    const int64_t step = side - weights[0] + 1;
    if (weights[0] < 2 || step < 2 || step > 4 || Cost(conv.sliding, weights, side) >= least)
      continue;
    least = Cost(conv.sliding, weights, side);
    best = side;
  }
  return best;
}

Graph UseWinograd(const Graph& graph, Remarks& remarks, bool for_halves) {
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const auto* conv = node.As<Conv>();
    const Value* replaced = nullptr;
    if (conv != nullptr) {
      const auto replace = inputs[0]->rank() == 5 ? ReplaceInVolume : Replace;
      replaced = replace(builder, *conv, inputs, node.origin, remarks, for_halves);
    }
    return replaced != nullptr ? std::optional(Values{replaced}) : std::nullopt;
  });
}

}  // namespace sylvite

#include "ir/passes/trim_windows.h"

#include <algorithm>
#include <cmath>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// The results for which a tap lies inside the image, along one axis.
struct Span {
  Dim first, size;
};

Span SpanInside(const Sliding& sliding, const Value* images, size_t axis, int64_t tap) {
  const Dim start = sliding.before[axis] - tap * sliding.dilations[axis];
  const auto result_at = [&](const Dim& position) {
    return Min(Max(CeilDiv(position, sliding.strides[axis]), 0), sliding.extents[axis]);
  };
  const Dim first = result_at(start);
  return {first, Max(result_at(start + images->shape()[axis + 1]) - first, 0)};
}

// Padding times a weight that is not finite is NaN, which must not be lost.
bool AreFinite(const Tensor& weights) {
  for (int64_t i = 0, count = weights.count(); i < count; ++i) {
    if (!std::isfinite(weights.DoubleAt(i))) return false;
  }
  return true;
}

const Value* DropIdleTaps(Builder& b, const Conv& conv, const Values& inputs) {
  const Tensor* weights = StoredConstant(inputs[1]);
  if (weights == nullptr) return nullptr;
  Slice kept = WholeOf(inputs[1]);
  Conv trimmed = conv;
  Sliding& sliding = trimmed.sliding;
  for (size_t axis = 0; axis < sliding.extents.size(); ++axis) {
    const auto is_idle = [&](int64_t tap) {
      return SpanInside(conv.sliding, inputs[0], axis, tap).size == 0;
    };
    int64_t first = 0, end = weights->extents()[axis];
    while (end > 1 && is_idle(end - 1)) --end;
    for (; first + 1 < end && is_idle(first); ++first) {
      if (!ProvablyAtMost(sliding.dilations[axis], sliding.before[axis])) break;
      sliding.before[axis] = sliding.before[axis] - sliding.dilations[axis];
    }
    kept.starts[axis] = first;
    kept.shape[axis] = end - first;
    if (end - first == 1) sliding.dilations[axis] = 1;
  }
  if (kept.shape == inputs[1]->shape() || !AreFinite(*weights)) return nullptr;
  return b.Emit(trimmed, {inputs[0], b.Emit(kept, {inputs[1]})});
}

// The last axis goes first, so the first of several extremes still wins.
const Value* FoldAxisByAxis(Builder& b, const Window& window, const Value* x) {
  constexpr int64_t kTapsPerPass = 6;  // What storing and loading an element again is worth.
  const size_t last = window.taps.size() - 1;
  if (last == 0 || !StaticExtents(window.taps)) return nullptr;
  Window along = window, across = window;
  const auto leave_alone = [](Window& pass, size_t axis, const Dim& extent) {
    pass.taps[axis] = 1;
    pass.sliding.strides[axis] = pass.sliding.dilations[axis] = 1;
    pass.sliding.before[axis] = 0;
    pass.sliding.extents[axis] = extent;
  };
  for (size_t axis = 0; axis < last; ++axis) leave_alone(along, axis, x->shape()[axis + 1]);
  leave_alone(across, last, window.sliding.extents[last]);
  const auto cost = [](const Window& pass) {
    return static_cast<double>(Product(pass.taps).offset() + kTapsPerPass) *
           static_cast<double>(TypicalValue(Product(pass.sliding.extents)));
  };
  if (cost(along) + cost(across) >= cost(window)) return nullptr;
  return b.Emit(across, {b.Emit(along, {x})});
}

// Adds up the taps from `axis` on. Along the axes before it, `pixels` and `weights` have been cut
// to one tap already.
const Value* SumOfTaps(Builder& b, const Sliding& sliding, size_t axis, const Value* pixels,
                       const Value* weights) {
  if (axis == sliding.extents.size()) {
    Shape shape = pixels->shape();
    std::copy(weights->shape().end() - 2, weights->shape().end(), shape.end() - 2);
    return b.Emit(MatMul{}, {pixels, b.BroadcastTo(weights, shape)});
  }
  const Value* sum = nullptr;
  for (int64_t tap = 0; tap < weights->shape()[axis].offset(); ++tap) {
    const auto [first, size] = SpanInside(sliding, pixels, axis, tap);
    Slice inside = WholeOf(pixels), one = WholeOf(weights);
    const Dim start =
        first * sliding.strides[axis] + tap * sliding.dilations[axis] - sliding.before[axis];
    inside.starts[axis + 1] = Min(Max(start, 0), pixels->shape()[axis + 1]);
    inside.steps[axis + 1] = sliding.strides[axis];
    inside.shape[axis + 1] = size;
    one.starts[axis] = tap;
    one.shape[axis] = 1;
    const Value* term =
        SumOfTaps(b, sliding, axis + 1, b.Emit(inside, {pixels}), b.Emit(one, {weights}));

    Pad pad = {Shape(pixels->rank(), 0), Shape(pixels->rank(), 0)};
    pad.before[axis + 1] = first;
    pad.after[axis + 1] = Max(sliding.extents[axis] - first - size, 0);
    term = b.Emit(pad, {term, b.Scalar(term->dtype(), 0)});
    Slice results = WholeOf(term);  // This only spells the extent in one way for all taps.
    results.shape[axis + 1] = sliding.extents[axis];
    term = b.Emit(results, {term});
    sum = sum != nullptr ? b.Apply(Fn::kAdd, {sum, term}) : term;
  }
  return sum;
}

}  // namespace

double ShareAfterSplitting(const Conv& conv, const Value* images, const Ints& weights) {
  // Each tap is a kernel, and padding and adding its product costs as much as so many terms.
  constexpr int64_t kMostTaps = 49;
  constexpr double kTermsPerTap = 20;
  const Sliding& sliding = conv.sliding;
  if (conv.groups != 1 || std::ranges::max(sliding.dilations) == 1) return 1;
  double share = 1;
  int64_t taps = 1;
  for (size_t axis = 0; axis < sliding.extents.size(); ++axis) {
    if ((taps *= weights[axis]) > kMostTaps || !sliding.before[axis].constant()) return 1;
    // A tap loses as many results as it lies off the middle. A line, such as a sound, is long.
    const int64_t unknown = sliding.extents.size() > 1 ? typical::kImageSide : kMaxDim;
    const int64_t length = std::min(images->shape()[axis + 1].range().max,
                                    images->shape()[axis + 1].constant().value_or(unknown));
    int64_t inside = 0;
    for (int64_t tap = 0; tap < weights[axis]; ++tap) {
      const int64_t off = std::abs(tap * sliding.dilations[axis] - sliding.before[axis].offset());
      inside += std::max<int64_t>(length - off, 0);
    }
    // Without so much padding, the results are fewer too.
    if (length == 0 ||
        2 * sliding.before[axis].offset() < (weights[axis] - 1) * sliding.dilations[axis])
      return 1;
    share *= static_cast<double>(inside) / static_cast<double>(weights[axis] * length);
  }
  return std::min(share + kTermsPerTap / static_cast<double>(weights.end()[-2]), 1.0);
}

Graph TrimWindows(const Graph& graph) {
  return Rewrite(graph, [](Builder& builder, const Node& node, const Values& inputs) {
    const Value* trimmed = nullptr;
    if (const auto* conv = node.As<Conv>()) trimmed = DropIdleTaps(builder, *conv, inputs);
    if (const auto* window = node.As<Window>())
      trimmed = FoldAxisByAxis(builder, *window, inputs[0]);
    return trimmed != nullptr ? std::optional(Values{trimmed}) : std::nullopt;
  });
}

Graph SplitTaps(const Graph& graph) {
  return Rewrite(graph, [](Builder& builder, const Node& node, const Values& inputs) {
    const auto* conv = node.As<Conv>();
    const Tensor* weights = conv != nullptr ? StoredConstant(inputs[1]) : nullptr;
    const bool pays = weights != nullptr &&
                      ShareAfterSplitting(*conv, inputs[0], weights->extents()) < 1 &&
                      AreFinite(*weights);
    return pays ? std::optional(Values{SumOfTaps(builder, conv->sliding, 0, inputs[0], inputs[1])})
                : std::nullopt;
  });
}

}  // namespace sylvite

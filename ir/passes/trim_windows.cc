#include "ir/passes/trim_windows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// The results from `first` up to `end`.
struct Span {
  int64_t first, end;
  int64_t size() const { return std::max<int64_t>(end - first, 0); }
};

// For each tap along an axis, the results for which it lies inside the image. There are none if the
// axis is not static.
std::vector<Span> SpansInside(const Sliding& sliding, const Value* images, size_t axis,
                              int64_t taps) {
  const Dim &length = images->shape()[axis + 1], &before = sliding.before[axis];
  if (!StaticExtents({length, before, sliding.extents[axis]})) return {};
  std::vector<Span> spans;
  for (int64_t tap = 0; tap < taps; ++tap) {
    const Dim start = before - tap * sliding.dilations[axis];
    const auto result_at = [&](const Dim& position) {
      return std::clamp<int64_t>(CeilDiv(position, sliding.strides[axis]).offset(), 0,
                                 sliding.extents[axis].offset());
    };
    spans.push_back({result_at(start), result_at(start + length)});
  }
  return spans;
}

Slice Whole(const Value* value) {
  return {Shape(value->rank(), 0), Shape(value->rank(), 1), value->shape()};
}

// Padding times a weight that is not finite is NaN, which must not be lost.
bool AreFinite(const Tensor& weights) {
  for (int64_t i = 0, count = weights.count(); i < count; ++i) {
    if (!std::isfinite(weights.DoubleAt(i))) return false;
  }
  return true;
}

const Value* DropIdleTaps(Builder& b, Conv conv, const Values& inputs) {
  const Tensor* weights = StoredConstant(inputs[1]);
  if (weights == nullptr) return nullptr;
  Slice kept = Whole(inputs[1]);
  Sliding& sliding = conv.sliding;
  for (size_t axis = 0; axis < sliding.extents.size(); ++axis) {
    const std::vector<Span> spans = SpansInside(sliding, inputs[0], axis, weights->extents()[axis]);
    if (spans.empty()) continue;
    int64_t first = 0, end = std::ssize(spans);
    while (end > 1 && spans[end - 1].size() == 0) --end;
    for (; first + 1 < end && spans[first].size() == 0; ++first) {
      if (sliding.before[axis].offset() < sliding.dilations[axis]) break;
      sliding.before[axis] = sliding.before[axis] - sliding.dilations[axis];
    }
    kept.starts[axis] = first;
    kept.shape[axis] = end - first;
    if (end - first == 1) sliding.dilations[axis] = 1;
  }
  if (kept.shape == inputs[1]->shape() || !AreFinite(*weights)) return nullptr;
  return b.Emit(conv, {inputs[0], b.Emit(kept, {inputs[1]})});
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

// The results fall into boxes, within each of which the same taps lie inside the image.
class TapSplitter {
 public:
  TapSplitter(Builder& b, const Conv& conv, const Values& inputs)
      : b_(b), conv_(conv), images_(inputs[0]), weights_(inputs[1]) {
    for (size_t axis = 0; axis < conv.sliding.extents.size(); ++axis)
      spans_.push_back(SpansInside(conv.sliding, images_, axis, weights_->shape()[axis].offset()));
  }

  // Joins the boxes that start with these spans.
  const Value* Join(std::vector<Span> box) {
    const size_t axis = box.size();
    if (axis == spans_.size()) return Sum(box, {}, nullptr);
    std::set<int64_t> cuts = {0, conv_.sliding.extents[axis].offset()};
    for (const Span& span : spans_[axis]) cuts.insert({span.first, span.end});
    Values parts;
    box.emplace_back();
    for (auto end = std::next(cuts.begin()); end != cuts.end(); ++end) {
      box.back() = {*std::prev(end), *end};
      const Value* part = Join(box);
      parts.push_back(part != nullptr ? part : Zeros(box));
    }
    return b_.Emit(Concat{static_cast<int64_t>(axis) + 1}, parts);
  }

 private:
  // Adds the taps that start with these positions to `sum`, which is null at first.
  const Value* Sum(const std::vector<Span>& box, Ints tap, const Value* sum) {
    const size_t axis = tap.size();
    if (axis == box.size()) {
      const Value* product = ProductOf(tap);
      Slice part = Whole(product);
      for (size_t i = 0; i < box.size(); ++i) {
        part.starts[i + 1] = box[i].first - spans_[i][tap[i]].first;
        part.shape[i + 1] = box[i].size();
      }
      const Value* term = b_.Emit(part, {product});
      return sum != nullptr ? b_.Apply(Fn::kAdd, {sum, term}) : term;
    }
    for (tap.push_back(0); tap.back() < std::ssize(spans_[axis]); ++tap.back()) {
      const Span& span = spans_[axis][tap.back()];
      if (span.first <= box[axis].first && box[axis].end <= span.end) sum = Sum(box, tap, sum);
    }
    return sum;
  }

  const Value* ProductOf(const Ints& tap) {
    const Value*& product = products_[tap];
    if (product != nullptr) return product;
    Slice pixels = Whole(images_), weights = Whole(weights_);
    Conv conv = {{Ints(tap.size(), 1), Ints(tap.size(), 1), Shape(tap.size(), 0)}, 1};
    for (size_t i = 0; i < tap.size(); ++i) {
      const Span& span = spans_[i][tap[i]];
      const Sliding& sliding = conv_.sliding;
      pixels.starts[i + 1] =
          span.first * sliding.strides[i] + tap[i] * sliding.dilations[i] - sliding.before[i];
      pixels.steps[i + 1] = sliding.strides[i];
      pixels.shape[i + 1] = conv.sliding.extents.emplace_back(span.size());
      weights.starts[i] = tap[i];
      weights.shape[i] = 1;
    }
    return product = b_.Emit(conv, {b_.Emit(pixels, {images_}), b_.Emit(weights, {weights_})});
  }

  const Value* Zeros(const std::vector<Span>& box) const {
    Shape shape = {images_->shape()[0]};
    for (const Span& span : box) shape.emplace_back(span.size());
    shape.push_back(weights_->shape().back());
    return b_.BroadcastTo(b_.Scalar(images_->dtype(), 0), shape);
  }

  Builder& b_;
  const Conv& conv_;
  const Value *images_, *weights_;
  std::vector<std::vector<Span>> spans_;
  std::map<Ints, const Value*> products_;
};

}  // namespace

double ShareAfterSplitting(const Conv& conv, const Value* images, const Ints& weights) {
  // Each tap is a kernel, and storing and adding its product costs as much as so many terms.
  constexpr int64_t kMostTaps = 9;
  constexpr double kTermsPerPass = 16;
  const Sliding& sliding = conv.sliding;
  if (conv.groups != 1 || std::ranges::max(sliding.dilations) == 1) return 1;
  double share = 1 + kTermsPerPass / static_cast<double>(weights.end()[-2]);
  int64_t taps = 1;
  for (size_t axis = 0; axis < sliding.extents.size(); ++axis) {
    if ((taps *= weights[axis]) > kMostTaps) return 1;
    int64_t inside = 0;
    for (const Span& span : SpansInside(sliding, images, axis, weights[axis]))
      inside += span.size();
    if (inside == 0) return 1;
    share *= static_cast<double>(inside) /
             static_cast<double>(weights[axis] * sliding.extents[axis].offset());
  }
  return std::min(share, 1.0);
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
    return pays ? std::optional(Values{TapSplitter(builder, *conv, inputs).Join({})})
                : std::nullopt;
  });
}

}  // namespace sylvite

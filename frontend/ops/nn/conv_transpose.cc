// Along each axis, input i and tap t of a transposed convolution add to position
// i * stride + t * dilation. The positions q * stride + r of one phase r all use the same taps, so
// each phase is an ordinary convolution over q, and no zero is put between the inputs. Phases with
// the same window share one convolution, as its output channels.

#include <algorithm>
#include <map>
#include <numeric>

#include "frontend/faults.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Adjacent phases of one axis that read the same inputs.
struct Phases {
  int64_t count;
  int64_t window = 0;  // How many taps each has. With none, they are zero.
  int64_t before = 0;
  Ints taps;  // [count, window], in the order of the inputs that they meet.
};

struct AxisPlan {
  int64_t stride;
  int64_t spacing;  // Between the inputs in a window.
  std::vector<Phases> runs;
  Dim start, extent;  // The part that is kept.
  Dim periods;        // Strides up to the end of that.
};

// The phases count from position `origin`.
std::vector<Phases> FindPhases(int64_t taps, int64_t stride, int64_t dilation, int64_t origin) {
  std::map<int64_t, Ints> by_phase;
  for (int64_t tap = taps - 1; tap >= 0; --tap)
    by_phase[(tap * dilation + stride - origin) % stride].push_back(tap);
  std::vector<Phases> runs;
  int64_t next = 0;
  for (const auto& [phase, own] : by_phase) {
    if (next < phase) runs.push_back({.count = phase - next});
    const int64_t before = (own[0] * dilation + stride - origin) / stride - 1;
    if (runs.empty() || runs.back().window != std::ssize(own) || runs.back().before != before) {
      runs.push_back({.count = 0, .window = std::ssize(own), .before = before});
    }
    ++runs.back().count;
    runs.back().taps.insert(runs.back().taps.end(), own.begin(), own.end());
    next = phase + 1;
  }
  if (next < stride) runs.push_back({.count = stride - next});
  return runs;
}

std::vector<AxisPlan> PlanAxes(NodeContext& node, const Ints& taps) {
  const Shape input = SpatialShape(node.input(0));
  const size_t axes = input.size();
  const Ints strides = ReadBoundedInts(node, "strides", axes, 1);
  const Ints dilations = ReadBoundedInts(node, "dilations", axes, 1);
  const Ints pads = ReadBoundedInts(node, "pads", 2 * axes, 0);
  const Ints extra = ReadBoundedInts(node, "output_padding", axes, 0);
  const std::string auto_pad = ReadAutoPad(node);
  Ints wanted = node.Find<Ints>("output_shape").value_or(Ints());
  if (!wanted.empty()) {
    // Some exporters list the batch and the channels too.
    wanted = ReadBoundedInts(node, "output_shape", wanted.size() == axes + 2 ? axes + 2 : axes, 0);
    wanted.erase(wanted.begin(), wanted.end() - std::ssize(input));
  }

  std::vector<AxisPlan> plans;
  for (size_t i = 0; i < axes; ++i) {
    const int64_t stride = strides[i];
    const int64_t window = (taps[i] - 1) * dilations[i] + 1;
    RequireFitsMemory({window});
    const Dim whole = (input[i] - 1) * stride + window + extra[i];
    Dim start = pads[i], extent = whole - pads[i] - pads[axes + i];
    if (!wanted.empty() || auto_pad.starts_with("SAME")) {
      extent = wanted.empty() ? input[i] * stride : wanted[i];
      const Dim total = Max(whole - extent, 0);
      start = auto_pad == "SAME_UPPER" ? FloorDiv(total, 2) : CeilDiv(total, 2);
    }
    node.builder().RequireAtMost(0, extent,
                                 std::format("pads remove more than axis {} holds", i + 2));
    if (extent.range().min < 0) extent = Max(extent, 0);
    RequireFitsMemory({start + extent + stride});
    std::vector<Phases> runs = FindPhases(taps[i], stride, dilations[i], 0);
    // Phases that need convolutions of their own anyway may as well start with the part that is
    // kept.
    if (runs.size() > 1 && start.constant().value_or(stride) < stride) {
      const std::vector<Phases> shifted = FindPhases(taps[i], stride, dilations[i], start.offset());
      if (shifted.size() <= runs.size() &&
          std::ranges::min(shifted, {}, &Phases::before).before >= 0) {
        runs = shifted;
        start = 0;
      }
    }
    plans.push_back({stride, dilations[i] / std::gcd(stride, dilations[i]), runs, start, extent,
                     CeilDiv(start + extent, stride)});
  }
  return plans;
}

class PhaseConvolver {
 public:
  // `x` is channels-last, and `weights` are [groups, inputs, outputs, taps...] for each group.
  // `bias` may be null.
  PhaseConvolver(Builder& b, const Value* x, const Value* weights, const Value* bias,
                 std::vector<AxisPlan> plans)
      : b_(b), x_(x), weights_(weights), bias_(bias), plans_(std::move(plans)) {}

  const Value* Run() {
    Shape whole = {batch()};
    Slice crop{{0}, Shape(axes() + 2, 1), {batch()}};
    for (const AxisPlan& plan : plans_) {
      whole.push_back(plan.periods * plan.stride);
      crop.starts.push_back(plan.start);
      crop.shape.push_back(plan.extent);
    }
    whole.push_back(groups() * outputs());
    crop.starts.emplace_back(0);
    crop.shape.push_back(whole.back());
    RequireFitsMemory(whole);
    return b_.Emit(crop, {b_.Emit(Reshape{whole}, {Interleave({})})});
  }

 private:
  using Choice = std::vector<const Phases*>;  // One run on each axis.

  int axes() const { return static_cast<int>(plans_.size()); }
  const Dim& batch() const { return x_->shape()[0]; }
  int64_t groups() const { return weights_->shape()[0].offset(); }
  const Dim& inputs() const { return weights_->shape()[1]; }
  const Dim& outputs() const { return weights_->shape()[2]; }

  // [batch, (period, phase)..., groups, outputs], with every phase of the axes not yet chosen.
  const Value* Interleave(Choice choice) {
    if (std::ssize(choice) == axes()) return Convolve(choice);
    const size_t axis = choice.size();
    choice.emplace_back();
    Values parts;
    for (const Phases& run : plans_[axis].runs) {
      choice.back() = &run;
      parts.push_back(Interleave(choice));
    }
    return b_.Emit(Concat{2 + 2 * static_cast<int64_t>(axis)}, parts);
  }

  // [groups, inputs, outputs, (phase, tap)...]
  const Value* WeightsOf(const Choice& choice) {
    const Value* weights = weights_;
    Shape shape = {groups(), inputs(), outputs()};
    for (int i = 0; i < axes(); ++i) {
      const Ints& taps = choice[i]->taps;
      weights = Take(b_, weights, 3 + i,
                     b_.Literal(Tensor::FromInts(DType::kI32, {std::ssize(taps)}, taps)));
      shape.insert(shape.end(), {choice[i]->count, choice[i]->window});
    }
    return b_.Emit(Reshape{shape}, {weights});
  }

  const Value* Convolve(const Choice& choice) {
    Sliding sliding;
    Shape phases, windows, interleaved = {batch()};
    Ints phase_axes, weight_order;
    for (int i = 0; i < axes(); ++i) {
      sliding.strides.push_back(1);
      sliding.dilations.push_back(plans_[i].spacing);
      sliding.before.emplace_back(choice[i]->before);
      sliding.extents.push_back(plans_[i].periods);
      phases.emplace_back(choice[i]->count);
      windows.emplace_back(choice[i]->window);
      interleaved.insert(interleaved.end(), {plans_[i].periods, phases[i]});
      phase_axes.push_back(3 + 2 * i);
      weight_order.push_back(4 + 2 * i);
    }
    interleaved.insert(interleaved.end(), {groups(), outputs()});
    if (Product(windows) == 0) {
      const Value* zero = b_.Scalar(x_->dtype(), 0);
      return b_.BroadcastTo(bias_ != nullptr ? b_.Apply(Fn::kAdd, {zero, bias_}) : zero,
                            interleaved);
    }

    // A group's channels must be adjacent, so the phases come after the groups. But a depthwise
    // convolution stays one if each phase has a copy of the input, and then they come first.
    const bool is_depthwise = groups() > 1 && inputs() == 1 && outputs() == 1;
    const Dim channels = Product(phases) * groups() * outputs();
    const Value* x = x_;
    if (is_depthwise) {
      const Shape pixels = Subshape(x->shape(), 0, axes() + 1);
      x = b_.Emit(Reshape{Join({pixels, {1, groups()}})}, {x});
      x = b_.Emit(Broadcast{Join({pixels, {Product(phases), groups()}})}, {x});
      x = b_.Emit(Reshape{Join({pixels, {channels}})}, {x});
    }
    weight_order.push_back(1);
    phase_axes.insert(is_depthwise ? phase_axes.end() : phase_axes.begin(), 0);
    weight_order.insert(weight_order.end(), phase_axes.begin(), phase_axes.end());
    weight_order.push_back(2);
    const Value* weights = b_.Emit(Reshape{Join({windows, {inputs(), channels}})},
                                   {b_.Emit(Transpose{weight_order}, {WeightsOf(choice)})});
    const Value* y =
        b_.Emit(Conv{sliding, is_depthwise ? channels.offset() : groups()}, {x, weights});

    const Shape split = {is_depthwise ? 1 : groups(), is_depthwise ? groups() : outputs()};
    if (bias_ != nullptr) {
      // Each phase adds the bias itself, so that nothing but moves follows its kernel.
      const Value* bias = b_.Emit(Reshape{{split[0], 1, split[1]}}, {bias_});
      bias = b_.BroadcastTo(bias, {split[0], Product(phases), split[1]});
      y = b_.Apply(Fn::kAdd, {y, b_.Emit(Reshape{{channels}}, {bias})});
    }
    y = b_.Emit(Reshape{Join({{batch()}, sliding.extents, {split[0]}, phases, {split[1]}})}, {y});
    Ints order = {0};
    for (int i = 0; i < axes(); ++i) order.insert(order.end(), {1 + i, axes() + 2 + i});
    order.insert(order.end(), {axes() + 1, 2 * axes() + 2});
    return b_.Emit(Reshape{interleaved}, {b_.Emit(Transpose{order}, {y})});
  }

  Builder& b_;
  const Value* x_;
  const Value* weights_;
  const Value* bias_;  // [groups, outputs].
  std::vector<AxisPlan> plans_;
};

}  // namespace

Values ImportConvTranspose(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const size_t axes = SpatialShape(x).size();
  const int64_t groups = ReadCount(node, "group");
  const Value* weights = node.input(1);
  RequireExactRank(weights, x->rank(), "W");
  const Shape kernel = ReadKernelShape(node, axes).value_or(SpatialShape(weights));
  const std::optional<Ints> taps = StaticExtents(kernel);
  if (!taps) throw Unsupported("the kernel's shape must be known when compiling");
  if (Product(kernel) == 0) throw UserError("the kernel is empty");
  weights = WithShape(b, weights, Join({Subshape(weights->shape(), 0, 2), kernel}), "W");
  const Dim inputs = DivideEvenly(b, weights->shape()[0], groups, "the number of input channels");
  const Dim outputs = weights->shape()[1];
  x = WithShape(b, x, Join({{x->shape()[0], inputs * groups}, SpatialShape(x)}), "the input");
  weights = b.Emit(Reshape{Join({{groups, inputs, outputs}, kernel})}, {weights});

  const Value* bias = node.input(2);
  if (bias != nullptr)
    bias = b.Emit(Reshape{{groups, outputs}}, {WithShape(b, bias, {outputs * groups}, "the bias")});
  const Value* y =
      PhaseConvolver(b, ToChannelsLast(b, x), weights, bias, PlanAxes(node, *taps)).Run();
  return {ToChannelsFirst(b, y)};
}

}  // namespace sylvite

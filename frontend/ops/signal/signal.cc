// Fourier transforms, and the windows and filters that go with them.

#include <numbers>

#include "frontend/file/element_type.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/lines.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/signal/importers.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "runtime/routines.h"
#include "support/error.h"

namespace sylvite {
namespace {

Dim ReadCount(Builder& b, const Value* scalar, const std::string& name, int64_t least) {
  const Dim count = b.ReadDims(AsScalar(b, scalar, name))[0];
  const std::string message = std::format("{} is not in {}..{}", name, least, kMaxDim);
  b.RequireAtMost(least, count, message);
  b.RequireAtMost(count, kMaxDim, message);
  return Settle(b, Min(Max(count, least), kMaxDim), {least, kMaxDim});
}

// Transforms `lines` of `x`, whose last axis holds the parts of a number, over `length` elements.
// The result has `shape`, with lines of `wanted` elements.
const Value* Fourier(Builder& b, const Value* x, const Lines& lines, const Dim& length,
                     const Dim& wanted, const Shape& shape, bool inverse) {
  const Dim parts = x->shape().back();
  const std::string message = std::format(
      "the signal's last extent is {}, but must be 1 if it is real or 2 if it is complex",
      ToString(parts));
  b.RequireAtMost(1, parts, message);
  b.RequireAtMost(parts, 2, message);
  b.RequireAtMost(1, length, "the transform has no length");
  const Type scratch = {DType::kF64, {length, kFourierScratch}};
  RequireFitsMemory(scratch.shape);
  RequireFitsMemory(shape);
  const Routine routine{
      "SylviteFourier",
      {lines.outer, lines.inner, length, lines.length, parts, wanted, shape.back(), inverse},
      {{DType::kF64, shape}, scratch}};
  return Convert(b, b.Emit(routine, {Convert(b, x, DType::kF64)}), x->dtype());
}

Values InOutputType(NodeContext& node, Formula x) {
  const DType dtype = FromOnnxType(node.Get<int64_t>("output_datatype"));
  if (dtype == DType::kBool || dtype > DType::kF64) {
    throw UserError("output_datatype cannot be {}", ToString(dtype));
  }
  return {Convert(node.builder(), x.value(), dtype)};
}

}  // namespace

Importer CosineWindow(double a0, double a1, double a2) {
  return [=](NodeContext& node) {
    Builder& b = node.builder();
    const Dim size = ReadCount(b, node.input(0), "size", 0);
    const Formula period = DimAs(b, node.Flag("periodic") ? size : size - 1, DType::kF64);
    const Formula angle =
        Positions(b, size, 0, 1).To(DType::kF64) * (2 * std::numbers::pi) / period;
    const Formula cosine(b, Cos(b, angle.value()));
    return InOutputType(node, a0 - a1 * cosine + a2 * (2 * cosine * cosine - 1));
  };
}

Values ImportHammingWindow(NodeContext& node) {
  if (node.opset() < 29) return CosineWindow(25.0 / 46, 21.0 / 46, 0)(node);
  return CosineWindow(node.Get<float>("alpha"), node.Get<float>("beta"), 0)(node);
}

Values ImportDft(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const int rank = x->rank();
  const Dim axis = node.input(2) != nullptr ? b.ReadDims(AsScalar(b, node.input(2), "axis"))[0]
                                            : node.Find<int64_t>("axis").value_or(-2);
  const Axes chosen(b, {axis}, rank);
  b.RequireEqual(chosen.Contains(rank - 1), 0, "axis cannot be the last, which holds the parts");
  Shape shape = Subshape(x->shape(), 0, rank - 1);
  // A negative axis has counted the last one.
  const Lines lines = LinesAlong(b, shape, axis + IsLess(axis, 0));

  const bool inverse = node.Flag("inverse");
  const bool one_sided = node.Flag("onesided");
  const bool gives_real = inverse && one_sided;
  const Dim length = node.input(1) != nullptr ? ReadCount(b, node.input(1), "dft_length", 1)
                     : gives_real             ? SettleExtent(b, Max(2 * (lines.length - 1), 0))
                                              : SettleExtent(b, lines.length);
  const Dim wanted = one_sided && !inverse ? FloorDiv(length, 2) + 1 : length;
  if (one_sided || node.input(1) != nullptr) {
    for (int i = 0; i < rank - 1; ++i) {
      shape[i] = SettleExtent(b, shape[i] + chosen.Contains(i) * (wanted - shape[i]));
    }
  }
  shape.emplace_back(gives_real ? 1 : 2);
  return {Fourier(b, x, lines, length, wanted, shape, inverse)};
}

Values ImportMelWeightMatrix(NodeContext& node) {
  Builder& b = node.builder();
  const Dim bands = ReadCount(b, node.input(0), "num_mel_bins", 0);
  const Dim length = ReadCount(b, node.input(1), "dft_length", 0);
  const Dim bins = FloorDiv(length, 2) + 1;
  RequireFitsMemory({bins, bands});
  auto number = [&](size_t index, std::string_view name) {
    return Formula(b, Convert(b, AsScalar(b, node.input(index), name), DType::kF64));
  };
  // The mel scale, but for a factor that would cancel.
  auto mel = [&](Formula hertz) { return Formula(b, Log(b, (1 + hertz / 700).value())); };
  const Formula lowest = mel(number(3, "lower_edge_hertz"));
  const Formula step =
      (mel(number(4, "upper_edge_hertz")) - lowest) / DimAs(b, bands + 2, DType::kF64);
  const Formula point = Positions(b, bands + 2, 1, 2).To(DType::kF64) * step + lowest;
  const Formula hertz = 700 * (Formula(b, Exp(b, point.value())) - 1);
  const Value* corners =
      Floor(b, (DimAs(b, length + 1, DType::kF64) * hertz / number(2, "sample_rate")).value());
  auto corner = [&](int64_t which) {
    return Formula(b, b.Emit(Slice{{0, which}, {1, 1}, {1, bands}}, {corners}));
  };
  const Formula bin = Positions(b, bins, 0, 2).To(DType::kF64);
  const Formula peak = corner(1);
  const Formula foot = Select(bin < peak, corner(0), corner(2));
  // Where the foot is at the peak, the quotient is -infinity for every other bin.
  const Formula height = 1 - Magnitude(bin - peak) / Magnitude(foot - peak);
  return InOutputType(node, Select(Equal(bin, peak), 1, AtLeast(height, 0)));
}

Values ImportStft(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // PyTorch leaves out a real signal's last axis.
  if (x->rank() == 2) x = b.Emit(Reshape{Join({x->shape(), {1}})}, {x});
  if (x->rank() != 3) {
    throw UserError("the signal has the shape {}, but must be [batch, length, 1 or 2]",
                    ToString(x->shape()));
  }
  const Dim batch = x->shape()[0], samples = x->shape()[1];
  const Dim step = ReadCount(b, node.input(1), "frame_step", 1);
  const Value* window = node.input(2);
  const Dim length = node.input(3) != nullptr ? ReadCount(b, node.input(3), "frame_length", 1)
                     : window != nullptr      ? window->type.count()
                                              : samples;
  b.RequireAtMost(length, samples, "the signal is shorter than one frame");
  const Dim frames = SettleExtent(b, FloorDiv(Max(samples - length, 0), step) + 1);
  RequireFitsMemory({batch, frames, length, x->shape()[2]});
  const Formula positions =
      Positions(b, frames, 0, 2) * Formula(b, b.DimScalar(step)) + Positions(b, length, 1, 2);
  x = Take(b, x, 1, positions.value());
  if (window != nullptr) {
    window = b.Conform(window, {length}, "the window must be a vector as long as a frame");
    x = b.Apply(Fn::kMul, {x, AlongAxis(b, window, 0, 2)});
  }
  const Dim bins = node.Flag("onesided") ? FloorDiv(length, 2) + 1 : length;
  return {Fourier(b, x, {batch * frames, length, 1}, length, bins, {batch, frames, bins, 2},
                  /*inverse=*/false)};
}

}  // namespace sylvite

// Resize and Upsample, one axis at a time. Each axis has tables of the positions to read and of
// their weights, which are computed in f64 and fold to constants where the shapes are static.

#include <algorithm>
#include <cmath>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

constexpr DType kReal = DType::kF64;

struct Options {
  std::string mode;
  std::string coordinates = "asymmetric";
  // Empty before opset 11, which rounds down to enlarge and up to shrink.
  std::string rounding;
  double cubic_a = 0;
  double extrapolation = 0;
  bool excludes_outside = false;
  bool antialias = false;

  bool crops() const { return coordinates == "tf_crop_and_resize"; }
};

struct AxisChange {
  int axis;
  Dim length, extent;  // Before and after.
  // The scale is their ratio. Kept apart, they put a sample that is due on an element exactly
  // there.
  Formula numerator, denominator;
  bool has_given_scale;
  std::optional<Formula> roi_start, roi_end;
};

Formula Real(Builder& b, const Dim& dim) { return DimAs(b, dim, kReal); }

std::optional<double> Known(Formula x) {
  const std::optional<Tensor> splat = KnownSplat(x.value());
  return splat ? std::optional(splat->DoubleAt(0)) : std::nullopt;
}

// The elements of a list of floats, as f64 scalars.
std::vector<Formula> ReadReals(Builder& b, const Value* list, int count, std::string_view what) {
  list = b.Conform(list, {count},
                   std::format("{} has the shape {}, but needs {} elements", what,
                               ToString(list->shape()), count));
  std::vector<Formula> elements;
  for (int i = 0; i < count; ++i) {
    const Value* element = b.Emit(Reshape{}, {b.Emit(Slice{{i}, {1}, {1}}, {list})});
    elements.emplace_back(b, Convert(b, element, kReal));
  }
  return elements;
}

Dim ScaledExtent(const Dim& length, Formula scale) {
  Builder& b = scale.builder();
  RequireTrue(b, (0 < scale).value(), "a scale is not positive");
  // A scale such as 2 or 0.5 keeps a dynamic extent an expression.
  constexpr int64_t kParts = 256;
  if (const auto known = Known(scale); known && *known <= kParts) {
    const double parts = *known * kParts;
    if (parts == std::floor(parts)) return FloorDiv(length * std::llround(parts), kParts);
  }
  // Rounded to f32, the scale's own type, 10 times 0.7 is 7 and not just short of it.
  const Formula exact = Real(b, length) * scale;
  const Formula product = Select(exact < 0x1p16, exact.To(DType::kF32).To(kReal), exact);
  return ReadExtent(FloorOf(product), "a scaled extent");
}

std::vector<AxisChange> ByScales(Builder& b, const Value* x, const std::vector<int>& axes,
                                 const Value* list) {
  const std::vector<Formula> scales = ReadReals(b, list, static_cast<int>(axes.size()), "scales");
  std::vector<AxisChange> changes;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim& length = x->shape()[axes[i]];
    changes.push_back(
        {axes[i], length, ScaledExtent(length, scales[i]), scales[i], Real(b, 1), true});
  }
  return changes;
}

std::vector<AxisChange> BySizes(Builder& b, const Value* x, const std::vector<int>& axes,
                                const Value* list, const std::string& policy) {
  const Shape sizes = ReadShape(b, list, "sizes");
  if (sizes.size() != axes.size()) {
    throw UserError("sizes has {} elements, but needs {}", sizes.size(), axes.size());
  }
  std::vector<AxisChange> changes;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim& length = x->shape()[axes[i]];
    changes.push_back({axes[i], length, sizes[i], Real(b, sizes[i]), Real(b, length), false});
  }
  if (policy == "stretch" || changes.empty()) return changes;

  Formula numerator = changes[0].numerator;
  Formula denominator = changes[0].denominator;
  for (const AxisChange& change : changes) {
    const Formula own = change.numerator * denominator;
    const Formula common = numerator * change.denominator;
    const Formula decides = policy == "not_larger" ? own < common : common < own;
    numerator = Select(decides, change.numerator, numerator);
    denominator = Select(decides, change.denominator, denominator);
  }
  for (AxisChange& change : changes) {
    change.numerator = numerator;
    change.denominator = denominator;
    change.extent = ReadExtent(FloorOf(Real(b, change.length) * numerator / denominator + 0.5),
                               "a scaled extent");
  }
  return changes;
}

bool LeavesAlone(const AxisChange& change, const Options& options) {
  if (change.length != change.extent || options.coordinates == "tf_half_pixel_for_nn") return false;
  if (options.crops() && (Known(*change.roi_start) != 0 || Known(*change.roi_end) != 1))
    return false;
  return change.numerator.value() == change.denominator.value() ||
         Known(change.numerator / change.denominator) == 1;
}

// Where each element of the result lies in the operand.
Formula Coordinates(Builder& b, const AxisChange& change, const Options& options) {
  const Formula x = Formula(b, b.Emit(Iota{change.extent}, {})).To(kReal);
  const Formula length = Real(b, change.length);
  const Formula extent = Real(b, change.extent);
  auto unscaled = [&](Formula position) {
    const Formula exact = position * change.denominator / change.numerator;
    if (!change.has_given_scale || options.mode != "nearest") return exact;
    // An f32 scale is a little off what was meant, which must not tip a choice between elements.
    return Select(exact < 0x1p16, exact.To(DType::kF32).To(kReal), exact);
  };

  const std::string& kind = options.coordinates;
  if (kind == "asymmetric") return unscaled(x);
  if (kind == "tf_half_pixel_for_nn") return unscaled(x + 0.5);
  if (kind == "align_corners") return Select(1 < extent, x * (length - 1) / (extent - 1), 0);
  if (options.crops()) {
    const Formula span = (*change.roi_end - *change.roi_start) * (length - 1);
    return *change.roi_start * (length - 1) + Select(1 < extent, x * span / (extent - 1), span / 2);
  }
  const Formula centred = unscaled(x + 0.5) - 0.5;
  if (kind == "pytorch_half_pixel") return Select(1 < extent, centred, 0);
  if (kind == "half_pixel") return centred;
  const Formula unrounded_extent = length * change.numerator / change.denominator;
  return length / 2 * (1 - extent / unrounded_extent) + centred;
}

const Value* Clamped(Formula position, const Dim& length) {
  const Formula last = Real(position.builder(), length - 1);
  return AtLeast(Apply(Fn::kMin, {position, last}), 0).To(DType::kI32).value();
}

// As Take, but positions at even steps make a view, which loads whole vectors.
const Value* Pick(Builder& b, const Value* x, int axis, const Value* positions) {
  const auto* known = positions->From<Constant>();
  if (known == nullptr || known->value.count() < 2) return Take(b, x, axis, positions);
  const Tensor& list = known->value;
  const int64_t step = list.IntAt(1) - list.IntAt(0);
  for (int64_t i = 1; i < list.count(); ++i) {
    if (step <= 0 || list.IntAt(i) - list.IntAt(i - 1) != step) return Take(b, x, axis, positions);
  }
  Slice slice = WholeOf(x);
  slice.starts[axis] = list.IntAt(0);
  slice.steps[axis] = step;
  slice.shape[axis] = list.count();
  return b.Emit(slice, {x});
}

Formula Nearest(Formula at, const AxisChange& change, const std::string& rounding) {
  if (rounding == "floor") return FloorOf(at);
  if (rounding == "ceil") return CeilOf(at);
  if (rounding == "round_prefer_floor") return CeilOf(at - 0.5);
  if (rounding == "round_prefer_ceil") return FloorOf(at + 0.5);
  return Select(change.numerator < change.denominator, CeilOf(at), FloorOf(at));
}

Formula Filter(Formula distance, const Options& options) {
  const Formula d = Magnitude(distance);
  if (options.mode == "linear") return AtLeast(1 - d, 0);
  const double a = options.cubic_a;
  return Select(d < 1, ((a + 2) * d - (a + 3)) * d * d + 1,
                Select(d < 2, (((d - 5) * d + 8) * d - 4) * a, 0));
}

const Value* Interpolate(Builder& b, const Value* x, Formula at, const AxisChange& change,
                         const Options& options) {
  // The filter reaches this far each way. To antialias, it widens as the axis shrinks.
  Dim reach = options.mode == "linear" ? 1 : 2;
  Formula shrink = Real(b, 1);
  if (options.antialias) {
    const Formula scale = change.numerator / change.denominator;
    shrink = Select(0 < Real(b, change.extent), AtMost(scale, 1), 1);
    reach = ReadExtent(CeilOf(Real(b, reach) / shrink), "the filter's width");
  }
  const Dim taps = 2 * reach;

  // Both tables are [taps, extent].
  const Formula tap = Positions(b, taps, 0, 2).To(kReal);
  const Formula position = FloorOf(at) + (tap - Real(b, reach - 1));
  Formula weight = Filter((position - at) * shrink, options);
  if (options.excludes_outside) {
    weight = Select((position < 0) | (Real(b, change.length - 1) < position), 0, weight);
  }
  if (options.excludes_outside || options.antialias) {
    const Formula sum(b, b.Emit(Reduce{Fn::kAdd, 0}, {weight.value()}));
    weight = Select(Equal(sum, 0), 0, weight / sum);
  }
  const Value* weights = weight.To(x->dtype()).value();
  const Value* positions = Clamped(position, change.length);

  // A weight of 0 leaves its element out, even if that is infinite. Adding -0.0 changes nothing.
  auto weighted = [&](const Value* elements, const Value* factors) {
    const Formula factor(b, factors);
    return Select(Equal(factor, 0), -0.0, factor * Formula(b, elements));
  };
  const int axis = change.axis;
  if (options.antialias) {
    const Shape spread = Join({{taps, change.extent}, Shape(x->rank() - axis - 1, 1)});
    const Formula terms = weighted(Take(b, x, axis, positions), b.Emit(Reshape{spread}, {weights}));
    Shape shape = x->shape();
    shape[axis] = change.extent;
    return b.Emit(Reshape{shape}, {b.Emit(Reduce{Fn::kAdd, axis}, {terms.value()})});
  }
  // So few taps make one elementwise kernel.
  auto term = [&](int64_t index) {
    auto row = [&](const Value* table) {
      const Slice slice{{index, 0}, {1, 1}, {1, change.extent}};
      return b.Emit(Reshape{{change.extent}}, {b.Emit(slice, {table})});
    };
    return weighted(Pick(b, x, axis, row(positions)), AlongAxis(b, row(weights), axis, x->rank()));
  };
  Formula sum = term(0);
  for (int64_t index = 1; index < taps.offset(); ++index) sum = sum + term(index);
  return sum.value();
}

const Value* Resample(Builder& b, const Value* x, std::vector<AxisChange> changes,
                      const Options& options) {
  std::erase_if(changes, [&](const AxisChange& change) { return LeavesAlone(change, options); });
  if (changes.empty()) return x;
  Shape shape = x->shape();
  for (const AxisChange& change : changes) {
    b.RequireAtMost(Min(change.extent, 1), change.length,
                    std::format("axis {} has no elements to resize", change.axis));
    shape[change.axis] = change.extent;
  }
  RequireFitsMemory(shape);

  const DType stored = x->dtype();
  const bool interpolates = options.mode != "nearest";
  if (interpolates && stored != DType::kF32) {
    x = Convert(b, x, ByteSize(stored) < 4 ? DType::kF32 : DType::kF64);
  }
  // The last axis is the dearest to pick from, so it goes when the others are at their smallest.
  std::ranges::sort(changes, {}, [](const AxisChange& change) {
    const bool shrinks = change.extent.constant() ? !ProvablyAtMost(change.length, change.extent)
                                                  : ProvablyAtMost(change.extent, change.length);
    return std::pair(!shrinks, shrinks ? change.axis : -change.axis);
  });
  std::optional<Formula> is_outside;
  for (const AxisChange& change : changes) {
    const Formula at = Coordinates(b, change, options);
    x = interpolates ? Interpolate(b, x, at, change, options)
                     : Pick(b, x, change.axis,
                            Clamped(Nearest(at, change, options.rounding), change.length));
    if (!options.crops()) continue;
    const Formula beyond = (at < 0) | (Real(b, change.length - 1) < at);
    const Formula along(b, AlongAxis(b, beyond.value(), change.axis, x->rank()));
    is_outside = is_outside ? *is_outside | along : along;
  }
  if (interpolates && !IsFloat(stored)) x = Round(b, x);
  x = Convert(b, x, stored);
  if (!is_outside) return x;
  const Value* filler = Convert(b, b.Scalar(kReal, options.extrapolation), stored);
  return b.Apply(Fn::kSelect, {is_outside->value(), filler, x});
}

std::vector<int> ReadAxes(NodeContext& node) {
  const int rank = node.input(0)->rank();
  std::vector<int> axes;
  if (const std::optional<Ints> listed = node.Find<Ints>("axes")) {
    for (const int64_t given : *listed) {
      const int axis = NormalizeAxis(given, rank);
      if (std::ranges::count(axes, axis) != 0) throw UserError("axis {} is listed twice", axis);
      axes.push_back(axis);
    }
  } else {
    for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  }
  return axes;
}

// An empty tensor stands for an omitted one.
const Value* Given(const Value* operand) {
  return operand != nullptr && operand->type.count() != 0 ? operand : nullptr;
}

}  // namespace

Values ImportResize(NodeContext& node) {
  if (node.opset() < 11) return ImportUpsample(node);
  Builder& b = node.builder();
  const Value* x = node.input(0);

  const Options options{
      .mode = ReadOneOf(node, "mode", {"nearest", "linear", "cubic"}),
      .coordinates =
          ReadOneOf(node, "coordinate_transformation_mode",
                    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                     "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
      .rounding = ReadOneOf(node, "nearest_mode",
                            {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
      .cubic_a = node.Get<float>("cubic_coeff_a"),
      .extrapolation = node.Get<float>("extrapolation_value"),
      .excludes_outside = node.Flag("exclude_outside"),
      .antialias = node.Flag("antialias"),
  };
  const std::string policy =
      ReadOneOf(node, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  const std::vector<int> axes = ReadAxes(node);
  const Value* scales = Given(node.input(2));
  const Value* sizes = Given(node.input(3));
  if ((scales == nullptr) == (sizes == nullptr)) {
    throw UserError("it needs either scales or sizes, and not both");
  }
  std::vector<AxisChange> changes =
      scales != nullptr ? ByScales(b, x, axes, scales) : BySizes(b, x, axes, sizes, policy);
  if (options.crops()) {
    if (Given(node.input(1)) == nullptr) throw UserError("tf_crop_and_resize needs roi");
    const int count = static_cast<int>(axes.size());
    const std::vector<Formula> roi = ReadReals(b, node.input(1), 2 * count, "roi");
    for (int i = 0; i < count; ++i) {
      changes[i].roi_start = roi[i];
      changes[i].roi_end = roi[count + i];
    }
  }
  return {Resample(b, x, std::move(changes), options)};
}

Values ImportUpsample(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  Options options{ReadOneOf(node, "mode", {"nearest", "linear", "bilinear"})};
  if (options.mode == "bilinear") options.mode = "linear";
  const Value* scales = node.input(1);
  if (node.opset() < 9) {
    const std::vector<float> listed = node.opset() < 7
                                          ? std::vector{1.0F, 1.0F, node.Get<float>("height_scale"),
                                                        node.Get<float>("width_scale")}
                                          : node.Get<std::vector<float>>("scales");
    scales = b.Literal(
        Tensor::FromDoubles(DType::kF32, {std::ssize(listed)}, {listed.begin(), listed.end()}));
  }
  return {Resample(b, x, ByScales(b, x, ReadAxes(node), scales), options)};
}

}  // namespace sylvite

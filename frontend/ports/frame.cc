#include "frontend/ports/frame.h"

#include <algorithm>
#include <array>

#include "frontend/ops/indices.h"
#include "ir/math.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Planes = std::vector<Formula>;  // Each is f32[1, height, width, 1], from 0 to 255.

// The image that the model takes.
struct Image {
  Shape shape;
  bool has_channels_last;
  int64_t channels, height, width;
};

Image DescribeImage(const Declaration& input, const std::optional<Shape>& shape,
                    const Camera& camera) {
  if (input.kind != ValueKind() || !input.dtype || input.dtype == DType::kString ||
      input.dtype == DType::kBool || !shape || shape->size() < 3 || shape->size() > 4 ||
      (shape->size() == 4 && shape->front() != 1))
    throw UserError("--camera needs one image of numbers, but this is {}", ToString(input));
  const std::optional<Ints> extents = StaticExtents(Shape(shape->end() - 3, shape->end()));
  if (!extents) {
    throw UserError(
        "--camera needs the size that the model is to see, but {} leaves it open; give "
        "it with --shape or --dim",
        ToString(*shape));
  }
  const auto may_be_channels = [&](int axis) {
    return (*extents)[axis] == 1 || (*extents)[axis] == 3;
  };
  if (!camera.has_channels_last && may_be_channels(0) && may_be_channels(2))
    throw UserError("--camera: add layout=nchw or layout=nhwc, since {} could be either",
                    ToString(*shape));
  const bool last = camera.has_channels_last.value_or(may_be_channels(2));
  const Image image = {*shape, last, (*extents)[last ? 2 : 0], (*extents)[last ? 0 : 1],
                       (*extents)[last ? 1 : 2]};
  if (!may_be_channels(last ? 2 : 0) || std::min(image.height, image.width) < 1 ||
      std::max(image.height, image.width) > kMostFrameSide) {
    throw UserError("--camera needs 1 or 3 channels and sides of 1 to {} pixels, but this is {}",
                    kMostFrameSide, ToString(*shape));
  }
  return image;
}

// Where each position on one axis of the image lies in the frame: `weight` of the way from the
// pixel `near[0]` to `near[1]`. Pixels' centres line up, as in OpenCV's linear resize.
struct Sampling {
  std::array<Formula, 2> near;
  Formula weight, is_outside;
};

// The frame's `length` pixels cover the `covered` positions in the middle of `extent`.
Sampling SampleAxis(Formula length, Formula covered, int64_t extent, int axis) {
  const Formula position =
      Positions(length.builder(), extent, axis, 4).To(DType::kI32) - (extent - covered) / 2;
  const Formula numerator = AtLeast((2 * position + 1) * length - covered, 0);
  const Formula whole = numerator / (2 * covered);
  const auto within = [&](Formula pixel) { return Apply(Fn::kMin, {pixel, length - 1}); };
  return {{within(whole), within(whole + 1)},
          (numerator - whole * 2 * covered).To(DType::kF32) / (2 * covered).To(DType::kF32),
          (position < 0) | (covered - 1 < position)};
}

// How much of `extent` a letterboxed side covers, if the other side covered all of `other_extent`.
Formula Covered(Formula length, int64_t extent, Formula other_length, int64_t other_extent) {
  const Formula rounded = (2 * other_extent * length + other_length) / (2 * other_length);
  return AtLeast(Apply(Fn::kMin, {rounded, extent}), 1);
}

// One byte of each pixel. With `halving`, each stands for two rows and two columns of the frame.
struct Channel {
  const Value* bytes;  // [rows, pitch].
  int64_t step, offset;
  int halving = 0;
};

Formula Resample(Builder& b, const Channel& channel, const Sampling& down, const Sampling& across) {
  const Value* flat = b.Emit(Reshape{{channel.bytes->type.count()}}, {channel.bytes});
  const Formula pitch = DimAs(b, channel.bytes->shape()[1], DType::kI32);
  const auto pixel = [&](int row, int column) {
    const Formula place =
        (down.near[row] >> channel.halving) * pitch +
        ((across.near[column] >> channel.halving) * channel.step + channel.offset);
    return Formula(b, Take(b, flat, 0, place.value())).To(DType::kF32);
  };
  const auto between = [](Formula from, Formula to, Formula weight) {
    return Fma(to - from, weight, from);
  };
  return between(between(pixel(0, 0), pixel(0, 1), across.weight),
                 between(pixel(1, 0), pixel(1, 1), across.weight), down.weight);
}

Planes DecodeYuv(Planes yuv, const YuvCoding& coding, bool wants_colour) {
  // Several colours read each plane, so it waits in memory. Bytes take a quarter of the room.
  for (Formula& plane : yuv) plane = (plane + 0.5).To(DType::kU8).To(DType::kF32);
  const auto [y_step, u_step, v_step] = coding.Steps();
  const Formula brightness = (yuv[0] - coding.black()) * (1 / y_step);
  Planes planes = {brightness};
  if (wants_colour) {
    const Formula bluer = (yuv[1] - 128) * (1 / u_step), redder = (yuv[2] - 128) * (1 / v_step);
    const Formula greener =
        bluer * (-coding.blue / coding.green()) - redder * (coding.red / coding.green());
    planes = {brightness + redder, brightness + greener, brightness + bluer};
  }
  for (Formula& plane : planes) plane = AtMost(AtLeast(plane, 0), 255);
  return planes;
}

// Adds the ports, and gives the channels: grey; red, green and blue; or Y, U and V.
std::vector<Channel> AddPorts(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                              const std::string& name, const Camera& camera) {
  const auto add = [&](Port::Role role, const Shape& shape) {
    graph.inputs.push_back({name, shape, role});
    return graph.body.AddParameter({DType::kU8, shape});
  };
  const Dim height = shapes.OfFrame(name, "height"), width = shapes.OfFrame(name, "width");
  const auto add_rows = [&](Port::Role role, const Dim& rows, const Dim& pitch) {
    b.RequireAtMost(width * camera.pixel_bytes(), pitch,
                    "a row of the frame is longer than its pitch");
    return add(role, {rows, pitch});
  };
  add(Port::Role::kFrame, {0, height, width, camera.pixel_bytes()});
  const Value* pixels = add_rows(Port::Role::kPixels, height, shapes.OfFrame(name, "pitch"));
  if (camera.format == Camera::Format::kGrey) return {{pixels, 1, 0}};
  if (camera.format == Camera::Format::kRgb)
    return {{pixels, 3, 0}, {pixels, 3, 1}, {pixels, 3, 2}};
  if (camera.format == Camera::Format::kBgr)
    return {{pixels, 3, 2}, {pixels, 3, 1}, {pixels, 3, 0}};

  for (const Dim& side : {height, width})
    b.RequireEqual(FloorDiv(side, 2) * 2, side, "an NV12 frame's height and width must be even");
  const Dim rows = shapes.OfFrame(name, "uv_height");
  b.RequireAtMost(height, 2 * rows, "an NV12 frame needs a row of U and V for every two of Y");
  const Value* chroma = add_rows(Port::Role::kChroma, rows, shapes.OfFrame(name, "uv_pitch"));
  return {{pixels, 1, 0}, {chroma, 2, 0, 1}, {chroma, 2, 1, 1}};
}

// The planes in the model's own order and number.
Planes ChooseColours(Planes planes, const Camera& camera, int64_t wanted) {
  if (camera.format == Camera::Format::kNv12) planes = DecodeYuv(planes, camera.yuv, wanted == 3);
  if (std::ssize(planes) > wanted) {
    const YuvCoding shares;
    return {planes[0] * shares.red + planes[1] * shares.green() + planes[2] * shares.blue};
  }
  planes.resize(wanted, planes[0]);
  if (camera.wants_bgr) std::ranges::reverse(planes);
  return planes;
}

const Value* Normalize(Formula plane, const Camera& camera, const Image& image, int64_t channel,
                       DType dtype) {
  const auto own = [&](const std::vector<double>& list) {
    if (std::ssize(list) > image.channels)
      throw UserError("--camera gives three means or deviations, but the image has one channel");
    return list[channel % list.size()];
  };
  const double range = camera.range.value_or(IsFloat(dtype) ? 1 : 255);
  const double mean = own(camera.mean), deviation = own(camera.deviation);
  if (mean > range) {
    throw UserError(
        "--camera: the mean {} lies beyond white, which is {}; add range=255 if it counts in bytes",
        mean, range);
  }
  Builder& b = plane.builder();
  const Formula value = Fma(plane, range / 255 / deviation, -mean / deviation);
  // The primitive saturates.
  return IsFloat(dtype) ? Convert(b, value.value(), dtype)
                        : b.Emit(Cast{dtype}, {Round(b, value.value())});
}

}  // namespace

const Value* AddFrame(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                      const Declaration& input, const Camera& camera) {
  if (!input.fault.empty()) throw UserError("{}", input.fault);
  const Image image = DescribeImage(input, shapes.OfInput(input.name), camera);
  const std::vector<Channel> channels = AddPorts(graph, b, shapes, input.name, camera);

  const Formula height = DimAs(b, shapes.OfFrame(input.name, "height"), DType::kI32);
  const Formula width = DimAs(b, shapes.OfFrame(input.name, "width"), DType::kI32);
  const auto sample = [&](Formula length, int64_t extent, Formula other_length,
                          int64_t other_extent, int axis) {
    return SampleAxis(length,
                      camera.letterboxes ? Covered(length, extent, other_length, other_extent)
                                         : length.Integer(extent),
                      extent, axis);
  };
  const Sampling down = sample(height, image.height, width, image.width, 1);
  const Sampling across = sample(width, image.width, height, image.height, 2);
  Planes planes;
  for (const Channel& channel : channels) planes.push_back(Resample(b, channel, down, across));

  Values parts;
  for (Formula plane : ChooseColours(planes, camera, image.channels)) {
    if (camera.letterboxes) plane = Select(down.is_outside | across.is_outside, camera.fill, plane);
    parts.push_back(Normalize(plane, camera, image, std::ssize(parts), *input.dtype));
  }
  // Convolutions want their channels last, so this Transpose will cancel.
  const Value* pixels = b.Emit(Concat{3}, parts);
  if (!image.has_channels_last) pixels = b.Emit(Transpose{{0, 3, 1, 2}}, {pixels});
  return b.Emit(Reshape{image.shape}, {pixels});
}

}  // namespace sylvite

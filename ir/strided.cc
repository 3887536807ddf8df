#include "ir/strided.h"

namespace sylvite {
namespace {

// Hands out the axes of a shape in order, passing over those of extent 1.
class AxisQueue {
 public:
  explicit AxisQueue(const Shape& shape) : shape_(shape) { SkipOnes(); }

  bool empty() const { return next_ == std::ssize(shape_); }

  void TakeInto(Ints& axes, Dim& product) {
    if (empty()) return;
    product = product * shape_[next_];
    axes.push_back(next_++);
    SkipOnes();
  }

 private:
  void SkipOnes() {
    while (!empty() && shape_[next_] == 1) ++next_;
  }

  const Shape& shape_;
  int64_t next_ = 0;
};

std::optional<Strided> Reshaped(const Strided& source, const Shape& shape) {
  Strided result{shape, std::vector<Dim>(shape.size(), 0), source.offset};
  for (const auto& [from, to] : GroupReshapedAxes(source.shape, shape)) {
    if (from.empty()) continue;
    for (size_t i = 1; i < from.size(); ++i) {
      if (source.strides[from[i - 1]] != source.strides[from[i]] * source.shape[from[i]]) {
        return std::nullopt;
      }
    }
    Dim stride = source.strides[from.back()];
    for (auto axis = to.rbegin(); axis != to.rend(); ++axis) {
      result.strides[*axis] = stride;
      stride = stride * shape[*axis];
    }
  }
  return result;
}

}  // namespace

Strided Dense(const Shape& shape) {
  Strided result{shape, std::vector<Dim>(shape.size(), 0), 0};
  Dim stride = 1;
  for (size_t i = shape.size(); i-- > 0;) {
    if (shape[i] != 1) result.strides[i] = stride;
    stride = stride * shape[i];
  }
  return result;
}

std::optional<Strided> ApplyView(const Strided& source, const Op& view) {
  if (const auto* reshape = std::get_if<Reshape>(&view)) return Reshaped(source, reshape->shape);
  if (const auto* transpose = std::get_if<Transpose>(&view)) {
    return Strided{Permuted(source.shape, transpose->order),
                   Permuted(source.strides, transpose->order), source.offset};
  }
  Strided result = source;
  if (const auto* broadcast = std::get_if<Broadcast>(&view)) {
    result.shape = broadcast->shape;
    for (size_t i = 0; i < source.shape.size(); ++i) {
      if (source.shape[i] == result.shape[i]) continue;
      result.strides[i] = source.strides[i] * IsLess(1, source.shape[i]);
    }
    return result;
  }
  const auto& slice = std::get<Slice>(view);
  result.shape = slice.shape;
  for (size_t i = 0; i < source.shape.size(); ++i) {
    result.offset = result.offset + slice.starts[i] * source.strides[i];
    result.strides[i] = slice.shape[i] == 1 ? 0 : slice.steps[i] * source.strides[i];
  }
  return result;
}

std::vector<ReshapeGroup> GroupReshapedAxes(const Shape& from, const Shape& to) {
  std::vector<ReshapeGroup> groups;
  AxisQueue sources(from);
  AxisQueue targets(to);
  while (!sources.empty() || !targets.empty()) {
    ReshapeGroup& group = groups.emplace_back();
    Dim source_count = 1;
    Dim target_count = 1;
    sources.TakeInto(group.from, source_count);
    targets.TakeInto(group.to, target_count);
    // Growing the wrong side can only miss a boundary: a group ends where the counts are equal.
    while (source_count != target_count && !(sources.empty() && targets.empty())) {
      const bool source_is_short = ExactDiv(target_count, source_count).has_value() ||
                                   ProvablyAtMost(source_count, target_count);
      if (targets.empty() || (source_is_short && !sources.empty())) {
        sources.TakeInto(group.from, source_count);
      } else {
        targets.TakeInto(group.to, target_count);
      }
    }
  }
  return groups;
}

Ints InverseOrder(const Ints& order) {
  Ints inverse(order.size());
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

}  // namespace sylvite

#include "ir/cursor.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace sylvite {

Cursor Cursor::Before(Region& region, const Node* node) {
  const auto at = std::ranges::find(region.nodes, node, &std::unique_ptr<Node>::get);
  return {region, at - region.nodes.begin(), node->origin};
}

Cursor Cursor::After(Region& region, const Node* node) {
  Cursor cursor = Before(region, node);
  ++cursor.position_;
  return cursor;
}

Node& Cursor::Add(Op op, Values inputs) {
  region_.Append(std::move(op), std::move(inputs), origin_);
  std::rotate(region_.nodes.begin() + position_, region_.nodes.end() - 1, region_.nodes.end());
  return *region_.nodes[position_++];
}

const Value* Cursor::AddDim(const Dim& dim) {
  return Add(FromDims{{DType::kI64, {}}, {dim}}, {}).output();
}

void Cursor::AddView(const Value* buffer, std::unique_ptr<Value> value) {
  Node& view = Add(FilledPart(value->shape()), {buffer});
  value->producer = &view;
  view.outputs[0] = std::move(value);
}

Slice FilledPart(const Shape& shape) {
  return {Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
}

std::unique_ptr<Value> ReplaceByBuffer(std::unique_ptr<Value>& value, int64_t axis,
                                       const Dim& extent) {
  auto buffer = std::make_unique<Value>(*value);
  buffer->type.shape[axis] = extent;
  return std::exchange(value, std::move(buffer));
}

}  // namespace sylvite

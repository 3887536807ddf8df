#include "ir/passes/append_in_place.h"

#include <algorithm>
#include <format>
#include <utility>

#include "ir/rewrite.h"

namespace sylvite {
namespace {

// A larger limit is most likely a safeguard, which the loop will stop well short of.
constexpr int64_t kMostTripsToReserve = 1024;

// Adds nodes to a region just before one of its nodes, or just after.
class Cursor {
 public:
  static Cursor Before(Region& region, const Node* node) {
    const auto at = std::ranges::find(region.nodes, node, &std::unique_ptr<Node>::get);
    return {region, at - region.nodes.begin(), node->origin};
  }
  static Cursor After(Region& region, const Node* node) {
    Cursor cursor = Before(region, node);
    ++cursor.position_;
    return cursor;
  }

  Node& Add(Op op, Values inputs) {
    region_.Append(std::move(op), std::move(inputs), origin_);
    std::rotate(region_.nodes.begin() + position_, region_.nodes.end() - 1, region_.nodes.end());
    return *region_.nodes[position_++];
  }

  const Value* AddDim(const Dim& dim) {
    return Add(FromDims{{DType::kI64, {}}, {dim}}, {}).output();
  }

  // Makes `value`, with all its uses, the part of `buffer` that is filled.
  void AddView(const Value* buffer, std::unique_ptr<Value> value) {
    Node& view = Add(FilledPart(value->shape()), {buffer});
    value->producer = &view;
    view.outputs[0] = std::move(value);
  }

  static Slice FilledPart(const Shape& shape) {
    return {Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
  }

 private:
  Cursor(Region& region, ptrdiff_t position, std::string origin)
      : region_(region), position_(position), origin_(std::move(origin)) {}

  Region& region_;
  ptrdiff_t position_;
  std::string origin_;
};

bool Mentions(const Dim& dim, const Dim& symbol) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  return std::ranges::find(symbols, symbol) != symbols.end();
}

int64_t CountExtents(const std::vector<std::unique_ptr<Value>>& values, const Dim& extent) {
  int64_t count = 0;
  for (const auto& value : values) count += std::ranges::count(value->shape(), extent);
  return count;
}

class Appender {
 public:
  explicit Appender(const Graph& graph) : graph_(graph), users_(FindUsers(graph.body)) {}

  void Visit(Region& region) {
    std::vector<Node*> loops;
    for (const auto& node : region.nodes) {
      for (Region& inner : node->regions) Visit(inner);
      if (node->As<Loop>() != nullptr) loops.push_back(node.get());
    }
    for (Node* loop : loops) {
      for (size_t carried = loop->outputs.size(); carried-- > 0;) Convert(region, *loop, carried);
    }
  }

 private:
  // The Concats, in order, that lead from a parameter to its next value, all on one axis.
  std::vector<Node*> FindAppends(Region& body, size_t carried) const {
    std::vector<Node*> appends;
    for (const Value* value = body.results[carried + 1]; value != body.parameters[carried].get();
         value = appends.back()->inputs[0]) {
      const auto node = std::ranges::find(body.nodes, value->producer, &std::unique_ptr<Node>::get);
      if (node == body.nodes.end() || (*node)->As<Concat>() == nullptr) return {};
      if (!appends.empty() && ((*node)->op != appends[0]->op || users_.at(value).size() > 1)) {
        return {};
      }
      appends.push_back(node->get());
    }
    std::ranges::reverse(appends);
    return appends;
  }

  bool IsModest(const Dim& max_trips) const {
    std::vector<Dim> symbols;
    CollectSymbols(max_trips, symbols);
    const auto is_an_inputs = [&](const Dim& symbol) {
      return CountExtents(graph_.body.parameters, symbol) > 0;
    };
    return max_trips.range().max <= kMostTripsToReserve ||
           (!symbols.empty() && std::ranges::all_of(symbols, is_an_inputs));
  }

  Dim NewCapacity() { return Dim::Symbol(std::format("?room{}", capacities_++)); }

  // Puts a value with this extent on `axis` in the place of `value`, and gives the old one.
  static std::unique_ptr<Value> Widen(std::unique_ptr<Value>& value, int64_t axis,
                                      const Dim& extent) {
    auto wide = std::make_unique<Value>(*value);
    wide->type.shape[axis] = extent;
    return std::exchange(value, std::move(wide));
  }

  void Convert(Region& region, Node& node, size_t carried) {
    Loop& loop = std::get<Loop>(node.op);
    Region& body = node.regions[0];
    const std::vector<Node*> appends = FindAppends(body, carried);
    if (appends.empty() || ProvablyAtMost(loop.max_trips, 0)) return;
    const int64_t axis = appends[0]->As<Concat>()->axis;
    const Dim length = body.parameters[carried]->shape()[axis];
    const Dim last_length = node.outputs[carried]->shape()[axis];
    const bool follows_trip =
        Mentions(length, loop.trip) && last_length == AtTrip(length, loop, loop.trips);
    // Otherwise the length is a symbol that the tensor defines, and must be carried beside it.
    if (!follows_trip &&
        (length.symbol() == nullptr || length == loop.trip || last_length.symbol() == nullptr ||
         CountExtents(body.parameters, length) > 1 || CountExtents(node.outputs, last_length) > 1 ||
         length == node.inputs[carried + 1]->shape()[axis])) {
      return;
    }

    Cursor before = Cursor::Before(region, &node);
    const Value* initial = node.inputs[carried + 1];
    const bool reserve_once = follows_trip && IsModest(loop.max_trips);
    const Dim room = reserve_once ? AtTrip(length, loop, Max(loop.max_trips, 0)) : NewCapacity();
    std::unique_ptr<Value> parameter = Widen(body.parameters[carried], axis, room);
    std::unique_ptr<Value> result =
        Widen(node.outputs[carried], axis, reserve_once ? room : NewCapacity());
    loop.results[carried] = node.outputs[carried]->type;
    if (reserve_once) {
      const Value*& start = node.inputs[carried + 1];
      start = before.Add(Uninitialized{loop.results[carried]}, {}).output();
      if (initial->type.count() != 0) {
        start = before.Add(Insert{Shape(initial->rank(), 0)}, {start, initial}).output();
      }
    }

    Cursor top = Cursor::Before(body, body.nodes[0].get());
    Cursor after = Cursor::After(region, &node);
    const Value* buffer = body.parameters[carried].get();
    if (!follows_trip) {
      const Type count{DType::kI64, {}};
      top.Add(ToDim{length}, {body.AddParameter(count)});
      loop.results.push_back(count);
      after.Add(ToDim{last_length},
                {node.outputs.emplace_back(std::make_unique<Value>(count, &node)).get()});
    }
    top.AddView(buffer, std::move(parameter));
    after.AddView(node.outputs[carried].get(), std::move(result));
    if (!follows_trip) {
      node.inputs.push_back(before.AddDim(initial->shape()[axis]));
      body.results.push_back(
          Cursor::After(body, appends.back()).AddDim(appends.back()->output()->shape()[axis]));
    }

    for (Node* append : appends) buffer = Append(body, *append, buffer, !reserve_once);
    body.results[carried + 1] = buffer;
  }

  // Writes the new parts into the buffer, and leaves the Concat a view of it.
  const Value* Append(Region& body, Node& concat, const Value* buffer, bool may_grow) {
    const int64_t axis = concat.As<Concat>()->axis;
    const Shape& shape = concat.output()->shape();
    Cursor cursor = Cursor::Before(body, &concat);
    if (may_grow) buffer = cursor.Add(Reserve{axis, shape[axis], NewCapacity()}, {buffer}).output();
    Shape starts(shape.size(), 0);
    for (size_t i = 1; i < concat.inputs.size(); ++i) {
      starts[axis] = starts[axis] + concat.inputs[i - 1]->shape()[axis];
      buffer = cursor.Add(Insert{starts}, {buffer, concat.inputs[i]}).output();
    }
    concat.op = Cursor::FilledPart(shape);
    concat.inputs = {buffer};
    return buffer;
  }

  const Graph& graph_;
  const Users users_;
  int capacities_ = 0;
};

}  // namespace

Graph AppendInPlace(const Graph& graph) {
  Graph copy = Rewrite(graph);
  Appender(copy).Visit(copy.body);
  RemoveDeadNodes(copy.body);
  return copy;
}

}  // namespace sylvite

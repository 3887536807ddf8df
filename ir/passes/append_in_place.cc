#include "ir/passes/append_in_place.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "ir/cursor.h"
#include "ir/passes/growth.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// A larger limit is most likely a safeguard, which the loop will stop well short of.
constexpr int64_t kMostTripsToReserve = 1024;

// Why a buffer has room for what is appended to it.
enum class Room : uint8_t { kReservedBefore, kReservedEachTime, kChecked };

// Makes the values of a Growth views of one buffer.
class Appender {
 public:
  Appender(int64_t axis, Room room, int& capacities)
      : axis_(axis), room_(room), capacities_(capacities) {}

  // `buffer` holds the start. Gives the buffer that holds the end.
  const Value* Convert(Region& region, const Growth& growth, const Value* buffer) {
    for (const Growth::Step& step : growth.steps) {
      if (step.node->As<Concat>() != nullptr) buffer = Append(region, *step.node, buffer);
      if (step.node->As<If>() != nullptr) buffer = ConvertIf(region, step, buffer);
      if (step.node->As<Loop>() != nullptr) buffer = ConvertLoop(region, step, buffer);
    }
    return buffer;
  }

  const Value* ConvertLoop(Region& region, const Growth::Step& step, const Value* buffer) {
    Node& node = *step.node;
    Region& body = node.regions[0];
    std::vector<Type>& results = std::get<Loop>(node.op).results;
    const size_t carried = step.result;
    const bool follows_trips = FollowsTrips(node, carried, axis_);
    const Dim first = node.inputs[carried + 1]->shape()[axis_];
    const Dim next = body.results[carried + 1]->shape()[axis_];
    auto parameter = ReplaceByBuffer(body.parameters[carried], axis_, CapacityAfter(buffer));
    auto result = ReplaceByBuffer(node.outputs[carried], axis_, CapacityAfter(buffer));
    results[carried] = node.outputs[carried]->type;
    node.inputs[carried + 1] = buffer;

    // A length that the tensor defined is now carried beside it.
    if (!follows_trips) node.inputs.push_back(Cursor::Before(region, &node).AddDim(first));
    Cursor top = Cursor::AtStart(body, node.origin);
    Cursor after = Cursor::After(region, &node);
    if (!follows_trips) {
      top.Add(ToDim{parameter->shape()[axis_]}, {body.AddParameter(kLength)});
      after.Add(ToDim{result->shape()[axis_]}, {AddLength(node, results)});
      GiveLength(body, next, node.origin);
    }
    top.AddView(body.parameters[carried].get(), std::move(parameter));
    after.AddView(node.outputs[carried].get(), std::move(result));
    body.results[carried + 1] = Convert(body, step.inner[0], body.parameters[carried].get());
    return node.outputs[carried].get();
  }

 private:
  static inline const Type kLength = {DType::kI64, {}};

  static const Value* AddLength(Node& node, std::vector<Type>& results) {
    results.push_back(kLength);
    return node.outputs.emplace_back(std::make_unique<Value>(kLength, &node)).get();
  }

  static void GiveLength(Region& region, const Dim& length, const std::string& origin) {
    region.results.push_back(region.Append(FromDims{kLength, {length}}, {}, origin).output());
  }

  Dim NewCapacity() { return Dim::Symbol(std::format("?room{}", capacities_++)); }

  Dim CapacityAfter(const Value* buffer) {
    return room_ == Room::kReservedEachTime ? NewCapacity() : buffer->shape()[axis_];
  }

  // Writes the new parts into the buffer, and leaves the Concat a view of it.
  const Value* Append(Region& region, Node& concat, const Value* buffer) {
    const Shape& shape = concat.output()->shape();
    Cursor cursor = Cursor::Before(region, &concat);
    if (room_ == Room::kReservedEachTime) {
      buffer = cursor.Add(Reserve{axis_, shape[axis_], NewCapacity()}, {buffer}).output();
    } else if (room_ == Room::kChecked) {
      cursor.Add(RoomCheck(shape[axis_], buffer->shape()[axis_]), {});
    }
    Shape starts(shape.size(), 0);
    for (size_t i = 1; i < concat.inputs.size(); ++i) {
      starts[axis_] = starts[axis_] + concat.inputs[i - 1]->shape()[axis_];
      buffer = cursor.Add(Insert{starts}, {buffer, concat.inputs[i]}).output();
    }
    concat.op = FilledPart(shape);
    concat.inputs = {buffer};
    return buffer;
  }

  const Value* ConvertIf(Region& region, const Growth::Step& step, const Value* buffer) {
    Node& node = *step.node;
    std::vector<Type>& results = std::get<If>(node.op).results;
    auto result = ReplaceByBuffer(node.outputs[step.result], axis_, CapacityAfter(buffer));
    results[step.result] = node.outputs[step.result]->type;
    const Dim length = result->shape()[axis_];
    const auto length_in = [&](const Region& arm) {
      return arm.results[step.result]->shape()[axis_];
    };
    Cursor after = Cursor::After(region, &node);
    // If the arms' lengths differ, and no other result has this one, it is passed out beside them.
    if ((length_in(node.regions[0]) != length || length_in(node.regions[1]) != length) &&
        CountExtents(node.outputs, length) == 0) {
      after.Add(ToDim{length}, {AddLength(node, results)});
      for (Region& arm : node.regions) GiveLength(arm, length_in(arm), node.origin);
    }
    after.AddView(node.outputs[step.result].get(), std::move(result));
    for (size_t arm = 0; arm < node.regions.size(); ++arm)
      node.regions[arm].results[step.result] = Convert(node.regions[arm], step.inner[arm], buffer);
    return node.outputs[step.result].get();
  }

  int64_t axis_;
  Room room_;
  int& capacities_;
};

class Converter {
 public:
  explicit Converter(Graph& graph) : graph_(graph) {}

  void ConvertState(size_t input) {
    Region& body = graph_.body;
    const Value*& next = body.results[NextStateOf(graph_, input).value()];
    if (next->From<Pad>() == nullptr) return;
    Growth growth = TraceGrowth(body, next->operand());
    const Value* buffer = body.parameters[input].get();
    if (growth.start != buffer || growth.steps.empty()) return;
    // The first step takes the part that is in use. Any other Slice would let a call that fails
    // overwrite some of that.
    growth.start = growth.steps[0].node->output();
    growth.steps.erase(growth.steps.begin());
    const int64_t axis = graph_.inputs[input].growth.value().axis;
    if (growth.Shortens() || growth.Axis() != axis) return;
    next = Appender(axis, Room::kChecked, capacities_).Convert(body, growth, buffer);
  }

  // An outer loop goes first, and takes the inner ones that change its values with it.
  void ConvertLoops(Region& region) {
    std::vector<Node*> owners;
    for (const auto& node : region.nodes) {
      if (!node->regions.empty()) owners.push_back(node.get());
    }
    for (Node* node : owners) {
      if (node->As<Loop>() != nullptr && !ProvablyAtMost(node->As<Loop>()->max_trips, 0)) {
        for (size_t carried = node->outputs.size(); carried-- > 0;) Convert(region, *node, carried);
      }
      for (Region& inner : node->regions) ConvertLoops(inner);
    }
  }

 private:
  bool IsModest(const Dim& max_trips) const {
    std::vector<Dim> symbols;
    CollectSymbols(max_trips, symbols);
    const auto is_an_inputs = [&](const Dim& symbol) {
      return CountExtents(graph_.body.parameters, symbol) > 0;
    };
    return max_trips.range().max <= kMostTripsToReserve ||
           (!symbols.empty() && std::ranges::all_of(symbols, is_an_inputs));
  }

  void Convert(Region& region, Node& node, size_t carried) {
    Region& body = node.regions[0];
    const Growth trip = TraceGrowth(body, body.results[carried + 1]);
    if (trip.start != body.parameters[carried].get()) return;
    const Value* buffer = node.inputs[carried + 1];
    const Growth whole = {buffer, {{&node, carried, {trip}}}};
    const std::optional<int64_t> axis = whole.Axis();
    if (!axis) return;
    // A value whose end is only replaced keeps its planned memory.
    const bool follows_trips = FollowsTrips(node, carried, *axis);
    if ((follows_trips && trip.Shortens()) || !CopyOutWhatIsOverwritten(body, trip)) return;

    const Loop& loop = *node.As<Loop>();
    const bool reserves_once = follows_trips && IsModest(loop.max_trips);
    if (reserves_once) {
      Cursor before = Cursor::Before(region, &node);
      Type type = trip.start->type;
      type.shape[*axis] = AtTrip(type.shape[*axis], loop, Max(loop.max_trips, 0));
      const Value* initial = std::exchange(buffer, before.Add(Uninitialized{type}, {}).output());
      if (initial->type.count() != 0)
        buffer = before.Add(Insert{Shape(initial->rank(), 0)}, {buffer, initial}).output();
    }
    Appender(*axis, reserves_once ? Room::kReservedBefore : Room::kReservedEachTime, capacities_)
        .ConvertLoop(region, whole.steps[0], buffer);
  }

  Graph& graph_;
  int capacities_ = 0;
};

}  // namespace

Graph AppendInPlace(const Graph& graph) {
  Graph copy = Rewrite(graph);
  Converter converter(copy);
  for (size_t input = 0; input < copy.inputs.size(); ++input) {
    if (copy.inputs[input].growth) converter.ConvertState(input);
  }
  converter.ConvertLoops(copy.body);
  RemoveDeadNodes(copy.body);
  return copy;
}

}  // namespace sylvite

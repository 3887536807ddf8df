#include "ir/memory/parallel_loops.h"

#include <algorithm>
#include <cstdint>

#include "ir/typical_extents.h"

namespace sylvite {
namespace {

constexpr int64_t kFewestTrips = 16;
// Each thread needs room for a trip's tensors.
constexpr int64_t kMostBytesPerTrip = 2 << 20;

bool IsTrue(const Value* value) {
  const auto* constant = value->From<Constant>();
  return constant != nullptr && constant->value.IntAt(0) != 0;
}

bool IsOnlyFilled(const Value* parameter, const Value* result, const Users& users) {
  for (; users.at(result).size() == 1; result = result->operand()) {
    if (result == parameter) return true;
    if (result->From<Call>() == nullptr || !result->From<Call>()->in_place) break;
  }
  return false;
}

}  // namespace

bool HasIndependentTrips(const Node& node) {
  const auto* loop = node.As<Loop>();
  const int64_t trips = loop != nullptr ? loop->max_trips.constant().value_or(0) : 0;
  if (trips < kFewestTrips || trips >= kMaxDim || trips > loop->trips.range().max) return false;
  const Region& body = node.regions[0];
  if (!IsTrue(node.inputs[0]) || !IsTrue(body.results[0])) return false;
  const Users users = FindUsers(body);
  for (size_t i = 0; i < body.parameters.size(); ++i) {
    const Value* parameter = body.parameters[i].get();
    if (parameter->type != node.inputs[i + 1]->type || parameter->type != node.outputs[i]->type ||
        !IsOnlyFilled(parameter, body.results[i + 1], users))
      return false;
  }
  bool is_worth_threads = false;
  int64_t bytes = 0;
  for (const auto& inner : body.nodes) {
    const auto* call = inner->As<Call>();
    if (inner->As<Constant>() != nullptr) continue;
    if (call == nullptr && inner->As<Uninitialized>() == nullptr) return false;
    is_worth_threads |= call != nullptr && LeastNonZero(call->useful_tasks) > 1;
    if (call == nullptr || !call->in_place) bytes += LeastNonZero(inner->output()->type.bytes());
  }
  return is_worth_threads && bytes <= kMostBytesPerTrip;
}

}  // namespace sylvite

#include "ir/ops.h"

#include <cmath>
#include <type_traits>

#include "support/error.h"

namespace sylvite {

std::string_view NameOf(const Op& op) {
  return std::visit([](const auto& attributes) { return attributes.kName; }, op);
}

bool IsElementwise(const Op& op) {
  return std::holds_alternative<Map>(op) || std::holds_alternative<Cast>(op) ||
         std::holds_alternative<Bitcast>(op);
}

bool IsView(const Op& op) {
  return std::holds_alternative<Reshape>(op) || std::holds_alternative<Transpose>(op) ||
         std::holds_alternative<Broadcast>(op) || std::holds_alternative<Slice>(op);
}

bool IsProduct(const Op& op) {
  return std::holds_alternative<MatMul>(op) || std::holds_alternative<Conv>(op) ||
         std::holds_alternative<Winograd>(op) || std::holds_alternative<BlockMatMul>(op);
}

Check RoomCheck(const Dim& length, const Dim& capacity) {
  return {length, Check::Relation::kAtMost, capacity, Failure::kOverBound,
          "the state is full: it has room for " + ToString(capacity) + " entries"};
}

// A quarter to spare keeps the copies linear in the final size, and memory close to it.
Dim Grown(const Dim& needed) { return Min(needed + FloorDiv(needed, 4), kMaxDim); }

Dim AtTrip(const Dim& dim, const Loop& loop, const Dim& trip) {
  return Substitute(dim, [&](const Dim::Atom& symbol) {
    return symbol.name == loop.trip.symbol()->name ? std::optional(trip) : std::nullopt;
  });
}

Tensor Identity(Fn combine, DType dtype) {
  if (combine == Fn::kAdd || combine == Fn::kMul) {
    return Tensor::FromInts(dtype, {}, {combine == Fn::kMul ? 1 : 0});
  }
  Ensure(combine == Fn::kMin || combine == Fn::kMax, "a fold combines by add, mul, min or max");
  if (dtype == DType::kBool) return Tensor::FromInts(dtype, {}, {combine == Fn::kMin ? 1 : 0});
  // An infinity saturates to an integer type's end.
  return Tensor::FromDoubles(dtype, {}, {combine == Fn::kMin ? HUGE_VAL : -HUGE_VAL});
}

void ForEachDim(Op& op, const std::function<void(Dim&)>& visit) {
  auto visit_all = [&](std::vector<Dim>& dims) {
    for (Dim& dim : dims) visit(dim);
  };
  auto visit_field = [&]<typename T>(std::string_view, T& field) {
    if constexpr (std::is_same_v<T, Dim>) {
      visit(field);
    } else if constexpr (std::is_same_v<T, std::optional<Dim>>) {
      if (field) visit(*field);
    } else if constexpr (std::is_same_v<T, std::vector<Dim>>) {
      visit_all(field);
    } else if constexpr (std::is_same_v<T, Type>) {
      visit_all(field.shape);
    } else if constexpr (std::is_same_v<T, std::vector<Type>>) {
      for (Type& type : field) visit_all(type.shape);
    }
  };
  std::visit([&](auto& attributes) { attributes.Fields(attributes, visit_field); }, op);
}

}  // namespace sylvite

#include "schedule/halide/operands.h"

#include <algorithm>
#include <format>
#include <optional>

#include "schedule/halide/halves.h"
#include "schedule/halide/repairs/repairs.h"
#include "schedule/halide/scalar.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

constexpr int kDeepestUniform = 6;

// For a value that is the same at all coordinates, how many steps lead to it from memory. Nothing
// for another value, or if there are more than `most`.
std::optional<int> UniformDepth(const Nest& nest, const Value* value, int most) {
  if (const auto load = nest.loads.find(value); load != nest.loads.end()) {
    const auto moves = [&](const Axis& axis) {
      return axis.extent != 1 && axis.strides[load->second] != 0;
    };
    return std::ranges::any_of(nest.axes, moves) ? std::nullopt : std::optional(0);
  }
  if (value->producer == nullptr) return std::nullopt;
  const Node& node = *value->producer;
  if (node.As<Constant>() != nullptr) return 0;
  if (node.As<Gather>() != nullptr) return UniformDepth(nest, node.inputs[1], most);
  if (IsView(node.op)) return UniformDepth(nest, node.inputs[0], most);
  if (!IsElementwise(node.op) || most == 0) return std::nullopt;
  int deepest = 0;
  for (const Value* input : node.inputs) {
    const std::optional<int> depth = UniformDepth(nest, input, most - 1);
    if (!depth) return std::nullopt;
    deepest = std::max(deepest, *depth);
  }
  return deepest + 1;
}

// Whether the Gather picks by a u8, from the same 256 bytes at all coordinates.
bool IsByteTable(const Nest& nest, const Node& gather, const Table& table) {
  const Value* index = gather.inputs[1];
  const Access& access = nest.accesses[table.access];
  const auto moves = [&](const Axis& axis) { return axis.strides[table.access] != 0; };
  return IsInteger(access.dtype) && ByteSize(access.dtype) == 1 && access.offset == 0 &&
         table.extent == 256 && table.stride == 1 && table.panel_width == 1 &&
         std::ranges::none_of(nest.axes, moves) && index->From<Cast>() != nullptr &&
         index->operand()->dtype() == DType::kU8;
}

}  // namespace

using Halide::Expr;

Operands::Operands(const KernelPlan& plan, const Isa& isa)
    : plan_(plan), isa_(isa), buffers_(plan.buffers.size()) {
  for (size_t i = 0; i < nest().axes.size(); ++i) vars_.emplace_back(std::format("axis{}", i));
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    arguments_.emplace_back(std::format("argument{}", i));
  }
  for (size_t i = Nest::kResult + 1; i < buffers_.size(); ++i) {
    if (plan.buffers[i] < 0) continue;
    buffers_[i] =
        Halide::ImageParam(StorageType(nest().accesses[i].stored), 1, std::format("operand{}", i));
    buffers_[i].dim(0).set_min(0);
  }
}

std::vector<Halide::Var> Operands::ThenAxes(std::vector<Halide::Var> first, int from) const {
  first.insert(first.end(), vars_.begin() + from, vars_.end());
  return first;
}

Expr Operands::ExprOf(const Dim& dim) const {
  if (const auto known = dim.constant()) return static_cast<int32_t>(*known);
  return DistanceOf(dim);
}

Expr Operands::DistanceOf(const Dim& dim) const {
  if (dim.constant() && !IsLargeDistance(dim)) return ExprOf(dim);
  return arguments_.at(std::ranges::find(plan_.arguments, dim) - plan_.arguments.begin());
}

Expr Operands::Distance(int access, const std::vector<Axis>& axes,
                        const std::vector<Expr>& coordinates) const {
  Expr distance = 0;
  for (size_t i = axes.size(); i-- > 0;) {
    if (axes[i].strides[access] != 0)
      distance += coordinates[i] * DistanceOf(axes[i].strides[access]);
  }
  return distance;
}

Expr Operands::Load(int access, const Expr& distance) const {
  return Widened(access, LoadStored(access, distance));
}

Expr Operands::StartFor(const Node& addition, const Expr& distance) const {
  return ApplyFn(addition.As<Map>()->fn, {0, Load(nest().loads.at(addition.inputs[1]), distance)});
}

Expr Operands::LoadOr(int access, const Expr& distance, const Expr& inside, int64_t padding) const {
  const Expr stored = LoadStored(access, distance);
  const Expr filler = Halide::Internal::make_const(stored.type(), padding);
  return ToStorage(Widened(access, Halide::select(inside, stored, filler)));
}

Expr Operands::LoadStored(int access, const Expr& distance) const {
  const Expr index = DistanceOf(nest().accesses[access].offset) + distance;
  if (!buffers_[access].defined()) return Halide::cast<int64_t>(index);  // An Iota.
  return buffers_[access](index);
}

Expr Operands::Widened(int access, const Expr& stored) const {
  const Access& source = nest().accesses[access];
  if (IsHalf(source.stored) && source.dtype == DType::kF32)
    return WidenHalf(stored, source.stored, isa_);
  return FromStorage(Halide::cast(StorageType(source.dtype), stored), source.dtype);
}

Expr Operands::MultiplyAdd(const Expr& a, const Expr& b, const Expr& sum, DType dtype) const {
  if (dtype == DType::kF16) return MultiplyAddHalves(a, b, sum, isa_);
  if (sum.type().is_float() && isa_.float_dot().fused) return ApplyFn(Fn::kFma, {a, b, sum});
  return ApplyFn(Fn::kAdd, {ApplyFn(Fn::kMul, {a, b}), sum});
}

// Rounding to f32 and then to f16 is the same as rounding to f16, for one operation on halves.
Expr Operands::Apply(Fn fn, DType dtype, std::vector<Expr> operands) const {
  if (dtype != DType::kF16 || fn == Fn::kSelect) return ApplyFn(fn, operands);
  for (Expr& operand : operands) operand = FromF16(operand);
  const Expr result = ApplyFn(fn, operands);
  return result.type().is_bool() ? result : ToF16(result);
}

Expr Operands::FromF16(const Expr& bits) const { return WidenHalf(bits, DType::kF16, isa_); }

Expr Operands::ToF16(const Expr& x) const { return RoundToF16(x, isa_); }

Expr Operands::Compute(const Value* value, Provided provided) const {
  return Memoised(value, provided);
}

Halide::Func Operands::Result(const Provided& provided) const {
  Halide::Func result("result");
  result(vars_) = ToStorage(Compute(nest().stored, provided));
  return result;
}

Expr Operands::Memoised(const Value* value, Provided& known) const {
  if (const auto found = known.find(value); found != known.end()) return found->second;
  Expr expr;
  const Node* node = value->producer;
  if (const auto load = nest().loads.find(value); load != nest().loads.end()) {
    expr = Load(load->second, Distance(load->second, nest().axes, coordinates()));
  } else if (const auto* constant = node->As<Constant>()) {
    expr = ScalarExpr(constant->value);
  } else if (IsView(node->op)) {
    expr = Memoised(node->inputs[0], known);  // It only repeats a constant or a row's result.
  } else if (node->As<Gather>() != nullptr) {
    expr = Gathered(*node, Memoised(node->inputs[1], known));
  } else {
    std::vector<Expr> operands;
    for (const Value* input : node->inputs) operands.push_back(Memoised(input, known));
    if (IsWidenedHalf(value)) {
      expr = WidenHalf(operands[0], value->operand()->dtype(), isa_);
    } else if (node->op == Op(Cast{DType::kF16})) {
      expr = ToF16(operands[0]);
    } else if (const auto* map = node->As<Map>()) {
      expr = Apply(map->fn, node->inputs.back()->dtype(), operands);
    } else {
      expr = ApplyCast(node->op, operands[0]);
    }
    if (UniformDepth(nest(), value, kDeepestUniform) == kDeepestUniform) expr = VeilBounds(expr);
  }
  return known[value] = expr;
}

Expr Operands::Gathered(const Node& node, const Expr& index) const {
  const Table& table = std::ranges::find(nest().tables, &node, [](const auto& entry) {
                         return entry.first;
                       })->second;
  if (IsByteTable(nest(), node, table)) {
    return Halide::reinterpret(
        StorageType(node.output()->dtype()),
        Halide::Internal::Call::make(Halide::UInt(8), std::string(kLookUp),
                                     {plan_.buffers[table.access], Halide::cast<uint8_t>(index)},
                                     Halide::Internal::Call::PureExtern));
  }
  const Expr extent = ExprOf(table.extent);
  const Expr wide_extent = Halide::cast(index.type(), extent);
  const Expr near = Halide::cast<int32_t>(Halide::clamp(index, -wide_extent, wide_extent - 1));
  const Expr position =
      Halide::unsafe_promise_clamped(Halide::select(near < 0, near + extent, near), 0, extent - 1);
  const int width = static_cast<int>(table.panel_width);
  return Load(table.access, Distance(table.access, nest().axes, coordinates()) +
                                position / width * DistanceOf(table.stride) + position % width);
}

}  // namespace sylvite

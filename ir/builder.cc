#include "ir/builder.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "ir/fold.h"
#include "ir/infer.h"
#include "ir/simplify.h"
#include "support/error.h"

namespace sylvite {
namespace {

size_t Hash(const Op& op, const Values& inputs) {
  size_t hash = op.index();
  auto mix = [&](size_t part) { hash = hash * 1000003 ^ part; };
  for (const Value* input : inputs) mix(std::hash<const Value*>()(input));
  if (const auto* constant = std::get_if<Constant>(&op)) {
    // Weights differ early, so a prefix tells them apart without reading them all.
    auto bytes = constant->value.bytes();
    mix(std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(bytes.data()), std::min<size_t>(bytes.size(), 256)}));
  }
  return hash;
}

bool AlwaysHolds(const Check& check) {
  return check.relation == Check::Relation::kEqual ? check.lhs == check.rhs
                                                   : ProvablyAtMost(check.lhs, check.rhs);
}

// Whether `a` might be 1 while `b` is not. Ranges alone cannot tell that min(n, 512) is 1 only
// when n is, so a lone symbol's range is split around 1.
bool MayStretch(const Dim& a, const Dim& b) {
  auto may = [](const Dim& x, const Dim& y) { return !ProvablyDifferent(x, 1) && y != 1; };
  std::vector<Dim> symbols;
  CollectSymbols(a, symbols);
  if (symbols.size() != 1) return may(a, b);
  const Dim::Atom& symbol = *symbols[0].symbol();
  constexpr std::array<Interval, 3> kParts = {{{INT64_MIN, 0}, {1, 1}, {2, INT64_MAX}}};
  return std::ranges::any_of(kParts, [&](Interval part) {
    part = {std::max(part.min, symbol.range.min), std::min(part.max, symbol.range.max)};
    if (part.min > part.max) return false;
    auto narrow = [&](const Dim::Atom& atom) -> std::optional<Dim> {
      if (atom.name != symbol.name) return std::nullopt;
      return Dim::Symbol(atom.name, part);
    };
    return may(Substitute(a, narrow), Substitute(b, narrow));
  });
}

Dim Distance(const Dim& a, const Dim& b) { return Max(a - b, b - a); }

}  // namespace

Builder::Builder(Region& region, Builder* outer)
    : region_(region), outer_(outer), origin_(outer != nullptr ? outer->origin_ : "") {}

const Value* Builder::Emit(Op op, Values inputs) {
  return EmitAll(std::move(op), std::move(inputs)).at(0);
}

Values Builder::EmitAll(Op op, Values inputs, std::vector<Region> regions) {
  if (const auto* check = std::get_if<Check>(&op); check != nullptr && AlwaysHolds(*check)) {
    return {};
  }
  const bool shareable = regions.empty() && !std::holds_alternative<Uninitialized>(op) &&
                         !std::holds_alternative<Insert>(op) &&
                         !std::holds_alternative<Reserve>(op) && !std::holds_alternative<Call>(op);
  if (shareable && !std::holds_alternative<Constant>(op)) {
    const std::vector<Type> types = InferTypes(op, inputs, regions);
    if (const auto* routine = std::get_if<Routine>(&op)) {
      if (std::optional<std::vector<Tensor>> folded = FoldRoutine(*routine, inputs)) {
        Values results;
        for (Tensor& tensor : *folded) results.push_back(Literal(std::move(tensor)));
        return results;
      }
    } else if (types.size() == 1) {
      if (const Value* simpler = Simplify(*this, op, inputs, types[0])) return {simpler};
      if (std::optional<Op> folded = Fold(op, inputs, types[0])) {
        op = *std::move(folded);
        inputs.clear();
      }
    } else if (std::holds_alternative<Assert>(op)) {
      const std::optional<Tensor> holds = KnownSplat(inputs[0]);
      if (holds && holds->IntAt(0) != 0) return {};
    }
  }
  const size_t hash = Hash(op, inputs);
  const Node* node = shareable ? FindEqual(hash, op, inputs) : nullptr;
  if (node == nullptr) {
    node = &region_.Append(std::move(op), std::move(inputs), origin_, std::move(regions));
    if (shareable) shared_.emplace(hash, node);
  }
  Values outputs;
  for (const auto& output : node->outputs) outputs.push_back(output.get());
  return outputs;
}

const Node* Builder::FindEqual(size_t hash, const Op& op, const Values& inputs) const {
  for (auto [it, end] = shared_.equal_range(hash); it != end; ++it) {
    if (it->second->inputs == inputs && it->second->op == op) return it->second;
  }
  return outer_ != nullptr ? outer_->FindEqual(hash, op, inputs) : nullptr;
}

const Value* Builder::Literal(Tensor value) { return Emit(Constant{std::move(value)}, {}); }

const Value* Builder::Scalar(DType dtype, double value) {
  return Literal(Tensor::FromDoubles(dtype, {}, {value}));
}

const Value* Builder::IntScalar(DType dtype, int64_t value) {
  return Literal(Tensor::FromInts(dtype, {}, {value}));
}

const Value* Builder::DimVector(const std::vector<Dim>& elements) {
  return Emit(FromDims{{DType::kI64, {std::ssize(elements)}}, elements}, {});
}

const Value* Builder::DimScalar(const Dim& element) {
  return Emit(FromDims{{DType::kI64, {}}, {element}}, {});
}

void Builder::RequireEqual(const Dim& a, const Dim& b, const std::string& message) {
  if (ProvablyDifferent(a, b)) throw UserError("{}", message);
  EmitAll(Check{a, Check::Relation::kEqual, b, Failure::kBadArgument, message}, {});
}

void Builder::RequireAtMost(const Dim& a, const Dim& b, const std::string& message) {
  if (ProvablyAtMost(b + 1, a)) throw UserError("{}", message);
  EmitAll(Check{a, Check::Relation::kAtMost, b, Failure::kBadArgument, message}, {});
}

Dim Builder::BroadcastDims(const Dim& a, const Dim& b, const std::string& message) {
  if (a == b || b == 1 || stretches_to_[a].contains(b)) return a;
  if (a == 1 || stretches_to_[b].contains(a)) return b;
  const bool a_stretches = MayStretch(a, b);
  const bool b_stretches = MayStretch(b, a);
  Dim result;
  if (!a_stretches && !b_stretches) {
    RequireEqual(a, b, message);
    result = b.constant() || (b.symbol() != nullptr && !a.constant()) ? b : a;
  } else {
    Dim mismatch = Distance(a, b);
    if (a_stretches) mismatch = Min(mismatch, Distance(a, 1));
    if (b_stretches) mismatch = Min(mismatch, Distance(b, 1));
    RequireEqual(mismatch, 0, message);
    // Where either may be the 1, the result is the larger, unless the other is 0.
    result = !a_stretches ? a : !b_stretches ? b : Max(a, b) * Min(Min(a, b), 1);
    // That doubles with each operand of a Sum.
    if (result.length() > kLongestSize) result = AsSymbol(result, {0, kMaxDim});
  }
  DimSet sources = {a, b};
  for (const Dim& source : {a, b}) sources.merge(DimSet(stretches_to_[source]));
  stretches_to_[result].merge(sources);
  return result;
}

Shape Builder::BroadcastShapes(const std::vector<Shape>& shapes) {
  Shape result;
  for (const Shape& shape : shapes) {
    if (shape.empty() || shape == result) continue;
    const std::string message =
        std::format("shapes {} and {} do not broadcast", ToString(result), ToString(shape));
    if (result.size() < shape.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    const size_t skipped = result.size() - shape.size();
    for (size_t i = 0; i < shape.size(); ++i) {
      result[skipped + i] = BroadcastDims(result[skipped + i], shape[i], message);
    }
  }
  return result;
}

const Value* Builder::BroadcastTo(const Value* value, const Shape& shape) {
  Ensure(value->shape().size() <= shape.size(), "a broadcast cannot lower the rank");
  Shape aligned = value->shape();
  aligned.insert(aligned.begin(), shape.size() - aligned.size(), 1);
  // An extent that is not 1 passed a check that it equals the result's, even if that is 1.
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) aligned[i] = 1;
  }
  return Emit(Broadcast{shape}, {Emit(Reshape{aligned}, {value})});
}

const Value* Builder::Apply(Fn fn, const Values& operands) {
  std::vector<Shape> shapes;
  for (const Value* operand : operands) shapes.push_back(operand->shape());
  const Shape shape = BroadcastShapes(shapes);
  Values stretched;
  for (const Value* operand : operands) stretched.push_back(BroadcastTo(operand, shape));
  return Emit(Map{fn}, std::move(stretched));
}

const Value* Builder::Conform(const Value* value, const Shape& shape, const std::string& message) {
  if (value->shape().size() != shape.size()) throw UserError("{}", message);
  for (size_t i = 0; i < shape.size(); ++i) RequireEqual(value->shape()[i], shape[i], message);
  return Emit(Reshape{shape}, {value});
}

std::vector<Dim> Builder::ReadDims(const Value* value) {
  if (auto known = KnownElements(value)) return *std::move(known);
  if (auto it = read_dims_.find(value); it != read_dims_.end()) return it->second;
  if (const auto* routine = value->From<Routine>();
      routine != nullptr && value != value->producer->output() && value->rank() == 0) {
    // This counts the rows that the routine has filled in its first result.
    const Dim rows = FreshSymbol({0, std::min(routine->results[0].shape[0].range().max, kMaxDim)});
    EmitAll(ToDim{rows}, {value});
    return read_dims_[value] = {rows};
  }
  const std::optional<int64_t> count = value->type.count().constant();
  if (!count) throw InternalError("{} is read as a list of dims", ToString(value->type));
  constexpr int64_t kLimit = kMaxDim + 1;
  const Value* wide = Emit(Cast{DType::kI64}, {Emit(Reshape{{*count}}, {value})});
  wide = Apply(Fn::kMax, {wide, IntScalar(DType::kI64, -kLimit)});
  wide = Apply(Fn::kMin, {wide, IntScalar(DType::kI64, kLimit)});
  std::vector<Dim> dims;
  for (int64_t i = 0; i < *count; ++i) {
    dims.push_back(FreshSymbol({-kLimit, kLimit}));
    EmitAll(ToDim{dims.back()}, {Emit(Reshape{}, {Emit(Slice{{i}, {1}, {1}}, {wide})})});
  }
  return read_dims_[value] = dims;
}

Dim Builder::FreshSymbol(Interval range) {
  if (outer_ != nullptr) return outer_->FreshSymbol(range);
  return Dim::Symbol(std::format("?{}", fresh_symbols_++), range);
}

Dim Builder::AsSymbol(const Dim& dim, Interval range) {
  const Interval known = dim.range();
  range = {std::max(range.min, known.min), std::min(range.max, known.max)};
  if (dim.symbol() != nullptr && range == known) return dim;
  // With no value left, a check that the caller has made is bound to fail.
  if (range.min >= range.max) return range.min;
  const Dim symbol = FreshSymbol(range);
  EmitAll(ToDim{symbol}, {DimScalar(dim)});
  return symbol;
}

}  // namespace sylvite

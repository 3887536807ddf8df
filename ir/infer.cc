#include "ir/infer.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "ir/half_sums.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Types = std::vector<Type>;

bool ProvablyAbove(const Dim& a, const Dim& b) { return IsLess(b, a) == 1; }

bool Accepts(Fn fn, DType dtype) {
  if (IsStorageOnly(dtype) && (dtype != DType::kF16 || fn == Fn::kFma)) return fn == Fn::kSelect;
  switch (fn) {
    case Fn::kAdd:
    case Fn::kSub:
    case Fn::kMul:
    case Fn::kDiv:
      return dtype != DType::kBool;
    case Fn::kAnd:
    case Fn::kOr:
    case Fn::kXor:
      return !IsFloat(dtype);
    case Fn::kShl:
    case Fn::kShr:
      return IsInteger(dtype);
    case Fn::kMulHigh:
      return dtype == DType::kI32;
    case Fn::kSqrt:
    case Fn::kFma:
      return IsFloat(dtype);
    default:
      return true;
  }
}

// One rule for each op.
class Inference {
 public:
  Inference(const Op& op, const Values& inputs, const std::vector<Region>& regions)
      : op_(op), inputs_(inputs), regions_(regions) {}

  Types Run() {
    Ensure(std::ranges::find(inputs_, nullptr) == inputs_.end(), "an operand is null");
    size_t regions = std::holds_alternative<If>(op_)
                         ? 2
                         : std::holds_alternative<Loop>(op_) || std::holds_alternative<Kernel>(op_);
    Need(regions_.size() == regions, "wrong number of regions");
    Types types = std::visit([&](const auto& op) { return Rule(op); }, op_);
    for (const Type& type : types) NeedNotNegative(type.shape, "an extent is negative");
    return types;
  }

 private:
  Types Rule(const Constant& op) {
    NeedOperands(0);
    return {op.value.type()};
  }

  Types Rule(const FromDims& op) {
    NeedOperands(0);
    Need(!IsFloat(op.type.dtype), "the type must be integer or bool");
    Need(op.type.count() == std::ssize(op.elements), "the elements do not fill the type");
    return {op.type};
  }

  Types Rule(const Iota& op) {
    NeedOperands(0);
    return {{DType::kI64, {op.count}}};
  }

  Types Rule(const Seed&) {
    NeedOperands(0);
    return {{DType::kU64, {}}};
  }

  Types Rule(const Map& op) {
    NeedOperands(op.fn == Fn::kSqrt ? 1 : op.fn == Fn::kFma || op.fn == Fn::kSelect ? 3 : 2);
    const Type& type = inputs_.back()->type;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      Need(In(i).shape == type.shape, "the shapes differ");
      bool is_condition = op.fn == Fn::kSelect && i == 0;
      Need(In(i).dtype == (is_condition ? DType::kBool : type.dtype), "the element types differ");
    }
    Need(Accepts(op.fn, type.dtype), "the function does not take this element type");
    bool compares = op.fn == Fn::kEq || op.fn == Fn::kLt || op.fn == Fn::kLe;
    return {{compares ? DType::kBool : type.dtype, type.shape}};
  }

  Types Rule(const Cast& op) {
    NeedOperands(1);
    const DType from = In(0).dtype;
    const bool is_of_halves =
        (IsHalf(from) && op.to == DType::kF32) || (from == DType::kF32 && op.to == DType::kF16);
    Need(is_of_halves || from == op.to || (!IsStorageOnly(from) && !IsStorageOnly(op.to)),
         "a storage type cannot be cast");
    return {{op.to, In(0).shape}};
  }

  Types Rule(const Bitcast& op) {
    NeedOperands(1);
    Need(ByteSize(In(0).dtype) == ByteSize(op.to), "the sizes differ");
    Need(In(0).dtype != DType::kBool && op.to != DType::kBool, "a bool has no fixed bits");
    return {{op.to, In(0).shape}};
  }

  Types Rule(const Reshape& op) {
    NeedOperands(1);
    Need(!ProvablyDifferent(In(0).count(), Product(op.shape)), "the element counts differ");
    return {{In(0).dtype, op.shape}};
  }

  Types Rule(const Transpose& op) {
    NeedOperands(1);
    Ints axes(In(0).rank());
    std::iota(axes.begin(), axes.end(), 0);
    Need(std::ranges::is_permutation(op.order, axes), "the order is not a permutation of the axes");
    Type type = {In(0).dtype, {}};
    for (int64_t axis : op.order) type.shape.push_back(In(0).shape[axis]);
    return {type};
  }

  Types Rule(const Broadcast& op) {
    NeedOperands(1);
    NeedOnePerAxis({op.shape.size()});
    for (size_t i = 0; i < op.shape.size(); ++i) {
      const Dim& extent = In(0).shape[i];
      Need(!ProvablyDifferent(extent, 1) || !ProvablyDifferent(extent, op.shape[i]),
           "an extent is neither 1 nor the result's");
    }
    return {{In(0).dtype, op.shape}};
  }

  Types Rule(const Slice& op) {
    NeedOperands(1);
    NeedOnePerAxis({op.starts.size(), op.steps.size(), op.shape.size()});
    if (ProvablyAtMost(1, Product(op.shape))) {
      for (size_t i = 0; i < op.shape.size(); ++i) {
        for (const Dim& at : {op.starts[i], op.starts[i] + (op.shape[i] - 1) * op.steps[i]}) {
          Need(!ProvablyAbove(0, at) && !ProvablyAtMost(In(0).shape[i], at),
               "it reaches outside the operand");
        }
      }
    }
    return {{In(0).dtype, op.shape}};
  }

  Types Rule(const Pad& op) {
    NeedOperands(2);
    NeedOnePerAxis({op.before.size(), op.after.size()});
    Need(In(1) == Type{In(0).dtype, {}}, "the padding must be a scalar of the element type");
    NeedNotNegative(op.before, "an amount is negative");
    NeedNotNegative(op.after, "an amount is negative");
    Type type = In(0);
    for (int i = 0; i < type.rank(); ++i)
      type.shape[i] = op.before[i] + type.shape[i] + op.after[i];
    return {type};
  }

  Types Rule(const Concat& op) {
    Need(!inputs_.empty(), "wrong number of operands");
    NeedAxis(op.axis);
    Type type = In(0);
    for (size_t i = 1; i < inputs_.size(); ++i) {
      Need(In(i).dtype == type.dtype, "the element types differ");
      NeedEqualOffAxis(In(i).shape, op.axis);
      type.shape[op.axis] = type.shape[op.axis] + In(i).shape[op.axis];
    }
    return {type};
  }

  Types Rule(const Gather& op) {
    NeedOperands(2);
    NeedAxis(op.axis);
    Need(In(1).dtype == DType::kI32 || In(1).dtype == DType::kI64, "indices must be i32 or i64");
    NeedEqualOffAxis(In(1).shape, op.axis);
    return {{In(0).dtype, In(1).shape}};
  }

  Types Rule(const Reduce& op) {
    NeedOperands(1);
    NeedAxis(op.axis);
    NeedCombiner(op.combine);
    Need(In(0).dtype != DType::kF16, "f16 is reduced in f32");
    Type type = In(0);
    type.shape[op.axis] = 1;
    return {type};
  }

  Types Rule(const BlockMatMul& op) {
    using enum BlockMatMul::Operand;
    const bool is_exact = inputs_.size() > kLeftScales;
    NeedOperands(is_exact ? kLeftSums + 1 : kZeros + 1);
    Need(op.bits == 2 || op.bits == 4 || op.bits == 8, "a code has 2, 4 or 8 bits");
    Need(op.block > 0 && op.block % op.terms_per_word() == 0, "a block must fill whole words");
    Need(op.columns > 0 && In(kLeft).rank() > 0, "there must be rows and columns");
    Shape shape = In(kLeft).shape;
    const int64_t depth = shape.back().constant().value_or(0);
    Need(depth > 0 && depth % op.block == 0, "the sum must be of whole blocks");
    const auto in_panels = [&](int64_t rows) {
      return Shape{CeilDiv(op.columns, BlockMatMul::kPanel), rows, BlockMatMul::kPanel};
    };
    const DType zeros = In(kZeros).dtype;
    Need(In(kWords) == Type{DType::kU32, in_panels(depth / op.terms_per_word())} &&
             In(kScales) == Type{DType::kF32, in_panels(depth / op.block)} &&
             In(kZeros).shape == In(kScales).shape &&
             (zeros == DType::kU8 || (zeros == DType::kF32 && !is_exact)),
         "the matrix's parts do not fit");
    Need(In(kLeft).dtype == DType::kF32 || (is_exact && In(kLeft).dtype == DType::kI8),
         "the left operand has the wrong element type");
    shape.back() = depth / op.block;
    Need(!is_exact || (In(kLeftScales) == Type{DType::kF32, shape} &&
                       In(kLeftSums) == Type{DType::kI32, shape} &&
                       op.block <= BlockMatMul::kLongestExactBlock),
         "the left operand's blocks do not fit");
    shape.back() = op.columns;
    return {{DType::kF32, shape}};
  }

  Types Rule(const MatMul& op) {
    NeedFactors();
    Need(!op.in_lanes || In(0).dtype == DType::kF32, "only f32 is summed in lanes");
    Type type = In(0);
    const Shape& right = In(1).shape;
    Need(std::equal(right.begin(), right.end() - 2, type.shape.begin()), "the batches differ");
    Need(type.shape.back() == right[right.size() - 2], "the inner extents differ");
    type.shape.back() = right.back();
    return {type};
  }

  Types Rule(const Conv& op) {
    NeedFactors();
    Type type = Slide(op.sliding);
    const Shape& weights = In(1).shape;
    Need(op.groups >= 1, "there must be a group");
    Need(!ProvablyDifferent(weights[weights.size() - 2] * op.groups, type.shape.back()),
         "the input channels differ");
    Need(weights.back().constant().value_or(0) % op.groups == 0,
         "the groups do not divide the output channels");
    type.shape.back() = weights.back();
    return {type};
  }

  Types Rule(const Winograd& op) {
    NeedOperands(2);
    const DType dtype = In(0).dtype;
    Need(
        In(0).rank() == 4 && (dtype == DType::kF32 || dtype == DType::kF16 || dtype == DType::kI32),
        "it takes images of f32, f16 or i32");
    Types types = Rule(Conv{op.sliding, 1});
    Need(dtype != DType::kF16 || In(1).shape[0] == 4, "a tile of f16 has a side of 4");
    const Dim& side = In(1).shape[0];
    Need(side == In(1).shape[1] && (side == 4 || side == 6), "a tile's side is 4 or 6");
    const DType of_taps = dtype == DType::kF32 ? DType::kF32 : DType::kI8;
    const bool may_differ = dtype == DType::kF32 && op.taps && op.taps->extents().size() == 4;
    const int64_t window = may_differ ? op.taps->extents()[0] : 3;
    Need(1 < window && window < side.offset(), "its window does not fit its tile");
    Need(!op.taps ||
             op.taps->type() == Type{of_taps, {window, window, In(1).shape[2], In(1).shape[3]}},
         "its taps do not fit its weights");
    return types;
  }

  Types Rule(const Window& op) {
    NeedOperands(1);
    NeedCombiner(op.combine);
    Need(In(0).dtype != DType::kF16 || op.combine == Fn::kMax, "a window of f16 takes a maximum");
    NeedOnePerAxis({op.taps.size() + 2});
    NeedNotNegative(op.taps, "an extent is negative");
    return {Slide(op.sliding)};
  }

  Types Rule(const Check&) {
    NeedOperands(0);
    return {};
  }

  Types Rule(const Assert&) {
    NeedOperands(1);
    NeedOne(In(0), DType::kBool);
    return {};
  }

  Types Rule(const ToDim& op) {
    NeedOperands(1);
    NeedOne(In(0), DType::kI64);
    // A symbol whose range has one value is that constant.
    Need(op.symbol.symbol() != nullptr || op.symbol.constant(), "it must define a symbol");
    return {};
  }

  Types Rule(const If& op) {
    NeedOperands(1);
    NeedOne(In(0), DType::kBool);
    for (const Region& region : regions_) {
      Need(region.parameters.empty(), "wrong number of parameters");
      NeedToArrive(region.results, op.results);
    }
    return op.results;
  }

  Types Rule(const Loop& op) {
    NeedOperands(op.results.size() + 1);
    const Region& body = regions_[0];
    Need(body.parameters.size() == op.results.size(), "wrong number of parameters");
    Need(!body.results.empty(), "wrong number of results");
    Need(op.trip.symbol() != nullptr && op.trips.symbol() != nullptr, "a count is not a symbol");
    Types carried;
    for (const auto& parameter : body.parameters) carried.push_back(parameter->type);
    for (std::span<const Value* const> values : {std::span(inputs_), std::span(body.results)}) {
      NeedOne(values[0]->type, DType::kBool);
      NeedToArrive(values.subspan(1), carried);
      NeedToArrive(values.subspan(1), op.results);
    }
    return op.results;
  }

  Types Rule(const Routine& op) {
    Need(!op.in_place || (!inputs_.empty() && !op.results.empty() && In(0) == op.results[0]),
         "a result in place must have the type of operand 0");
    return op.results;
  }

  Types Rule(const Reserve& op) {
    NeedOperands(1);
    Need(op.axis >= 0 && op.axis < In(0).rank(), "the axis is out of range");
    Need(op.capacity.symbol() != nullptr, "the capacity is not a symbol");
    Type type = In(0);
    type.shape[op.axis] = op.capacity;
    return {type};
  }

  Types Rule(const Uninitialized& op) {
    NeedOperands(0);
    return {op.type};
  }

  Types Rule(const Insert& op) {
    NeedOperands(2);
    NeedOnePerAxis({op.starts.size(), In(1).shape.size()});
    Need(In(0).dtype == In(1).dtype, "the element types differ");
    for (size_t i = 0; i < op.starts.size(); ++i) {
      Need(!ProvablyAbove(0, op.starts[i]) &&
               !ProvablyAbove(op.starts[i] + In(1).shape[i], In(0).shape[i]),
           "it reaches outside the operand");
    }
    return {In(0)};
  }

  Types Rule(const Kernel&) {
    const Region& body = regions_[0];
    Need(body.parameters.size() == inputs_.size(), "wrong number of parameters");
    for (size_t i = 0; i < inputs_.size(); ++i) {
      Need(body.parameters[i]->type == In(i), "a parameter's type is not its operand's");
    }
    Need(body.results.size() == 1, "wrong number of results");
    return {body.results[0]->type};
  }

  Types Rule(const Call& op) {
    Need(!op.in_place || (!inputs_.empty() && In(0).bytes() == op.result.bytes()),
         "a result in place must be as large as operand 0");
    return {op.result};
  }

  const Type& In(size_t index) const { return inputs_[index]->type; }

  Type Slide(const Sliding& sliding) const {
    NeedOnePerAxis({sliding.strides.size() + 2, sliding.dilations.size() + 2,
                    sliding.before.size() + 2, sliding.extents.size() + 2});
    NeedNotNegative(sliding.before, "an amount is negative");
    Type type = In(0);
    for (size_t i = 0; i < sliding.extents.size(); ++i) {
      Need(sliding.strides[i] > 0 && sliding.dilations[i] > 0,
           "strides and dilations must be positive");
      type.shape[i + 1] = sliding.extents[i];
    }
    return type;
  }

  void Need(bool holds, std::string_view otherwise) const {
    if (holds) return;
    std::string operands;
    for (const Value* input : inputs_) {
      operands += (operands.empty() ? "" : ", ") + ToString(input->type);
    }
    throw InternalError("{}({}): {}", NameOf(op_), operands, otherwise);
  }

  void NeedOperands(size_t count) const {
    Need(inputs_.size() == count, "wrong number of operands");
  }

  void NeedAxis(int64_t axis) const { Need(axis >= 0 && axis < In(0).rank(), "no such axis"); }

  void NeedOnePerAxis(std::initializer_list<size_t> sizes) const {
    for (size_t size : sizes) Need(size == In(0).shape.size(), "the ranks differ");
  }

  void NeedEqualOffAxis(Shape shape, int64_t axis) const {
    NeedOnePerAxis({shape.size()});
    shape[axis] = In(0).shape[axis];
    Need(shape == In(0).shape, "the shapes differ off the axis");
  }

  void NeedNotNegative(const std::vector<Dim>& dims, std::string_view otherwise) const {
    for (const Dim& dim : dims) Need(dim.range().max >= 0, otherwise);
  }

  void NeedOne(const Type& type, DType dtype) const {
    Need(type.dtype == dtype && type.count() == 1,
         dtype == DType::kBool ? "expected one bool" : "expected one i64");
  }

  void NeedCombiner(Fn fn) const {
    Need(fn == Fn::kAdd || fn == Fn::kMul || fn == Fn::kMin || fn == Fn::kMax,
         "a fold combines by add, mul, min or max");
    Need(Accepts(fn, In(0).dtype), "the function does not take this element type");
  }

  void NeedFactors() const {
    NeedOperands(2);
    Need(In(0).dtype == In(1).dtype, "the element types differ");
    NeedCombiner(Fn::kAdd);
    NeedOnePerAxis({In(1).shape.size()});
    Need(In(0).rank() >= 2, "the rank is below 2");
    Need(In(0).dtype != DType::kF16 || StretchOf(TermsOf(op_, In(1).shape)) > 0,
         "the sum has no stretch for f16");
  }

  // Which extents must be equal in form depends on the symbols in scope, so Verify checks that.
  void NeedToArrive(std::span<const Value* const> values, const Types& types) const {
    Need(values.size() == types.size(), "wrong number of results");
    for (size_t i = 0; i < types.size(); ++i) {
      Need(values[i]->dtype() == types[i].dtype && values[i]->rank() == types[i].rank(),
           "a value arrives with another element type or rank");
    }
  }

  const Op& op_;
  const Values& inputs_;
  const std::vector<Region>& regions_;
};

}  // namespace

std::vector<Type> InferTypes(const Op& op, const Values& inputs,
                             const std::vector<Region>& regions) {
  return Inference(op, inputs, regions).Run();
}

}  // namespace sylvite

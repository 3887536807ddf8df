#include "ir/passes/choose_products.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "ir/fold.h"
#include "ir/integer_winograd.h"
#include "ir/passes/byte_products.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/magnitudes.h"
#include "ir/passes/patterns.h"
#include "ir/passes/runs.h"
#include "ir/passes/skip_zero_points.h"
#include "ir/passes/use_winograd.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// A chain of single terms pays by filling its registers with narrower lanes.
constexpr int kColumnsOfALongChain = 32;

bool IsNarrowProduct(const Node& node) {
  return IsProduct(node.op) && node.output()->dtype() == DType::kI32 && RangeOf(node.inputs[0]) &&
         RangeOf(node.inputs[1]);
}

// Whether each chain of products fits 16 bits, wherever it starts in a column.
bool FitsChains(const Tensor& weights, const Dot& dot) {
  const int64_t columns = weights.extents().back(), next = dot.terms * columns;
  for (int64_t first = 0; dot.chain > 1 && first < weights.count(); ++first) {
    int sum = 0;
    for (int64_t i = first; i < std::min(first + dot.chain * next, weights.count()); i += next)
      sum += std::abs(weights.data<int8_t>()[i]);
    if (sum > UINT8_MAX) return false;
  }
  return true;
}

// A depthwise kernel supplies the zero point as its padding.
bool HasFixedZero(const ByteProduct& bytes) {
  return bytes.zero == nullptr || KnownSplat(bytes.zero);
}

// Why the instruction does not suit the product, or nothing if it does.
std::string Obstacle(const Node& node, const Dot& dot, const std::optional<ByteProduct>& bytes) {
  const int64_t run = RunLength(node.op, node.inputs[1]);
  if (dot.scalar_sum != ScalarSum::kNone && bytes) {
    const bool suits =
        !IsDepthwise(node) || (dot.scalar_sum == ScalarSum::kPlain && HasFixedZero(*bytes));
    return suits ? "" : std::format("{} does not suit a depthwise layer", dot.name);
  }
  if (IsDepthwise(node) && dot.depth() > 1) {
    // It takes the bytes of one column of a window together.
    const Shape taps = TapsOf(node);
    const bool pays =
        dot.terms == 4 && !dot.weight_limit && taps.size() == 2 && taps[0].offset() >= 3;
    return pays && bytes && HasFixedZero(*bytes)
               ? ""
               : std::format("{} does not suit its window", dot.name);
  }
  if (dot.depth() > 1 && run == 1)
    return std::format("{} needs several input channels for each result", dot.name);
  if (dot.weight_limit && MagnitudeOf(node.inputs[1]) > *dot.weight_limit)
    return std::format("{} is exact only for weights within {} of zero", dot.name,
                       *dot.weight_limit);
  if (ByteSize(dot.left) == 1 && !bytes)
    return std::format("{} needs bytes with one zero point, and weights that fit i8", dot.name);
  if (dot.chain > 1 &&
      (3 * RoundUp(run, dot.depth()).offset() > 4 * run || !FitsChains(bytes.value().weights, dot)))
    return std::format("{} needs longer sums or smaller weights", dot.name);
  const int64_t columns = node.output()->shape().back().offset();
  if (dot.chain > 1 && dot.terms == 1 &&
      4 * columns < 3 * RoundUp(columns, kColumnsOfALongChain).offset())
    return std::format("{} needs more output channels", dot.name);
  if (dot.rows > 1 && run <= dot.terms / 2) return std::format("{} needs longer sums", dot.name);
  return "";
}

// The first integer instruction that suits the product, or null. `why` says what is wrong with the
// last that was passed over.
const Dot* Choose(const Node& node, std::span<const Dot> dots,
                  const std::optional<ByteProduct>& bytes, std::string& why) {
  if (!IsMadeOfConstants(Unbroadcast(node.inputs[1]))) {
    why = "its right operand is not constant";
    return nullptr;
  }
  why = "the target has no instruction for narrow integers";
  for (const Dot& dot : dots) {
    if (dot.sum != DType::kI32) continue;
    const std::string obstacle = Obstacle(node, dot, bytes);
    if (obstacle.empty()) return &dot;
    why = obstacle;
  }
  return nullptr;
}

// Where floats are exact, they are faster than a plain 32-bit multiplication.
bool SuitsFloats(const Node& node) {
  const Value *left = node.inputs[0], *right = node.inputs[1];
  return !FavoursIntegers(right) &&
         MostSum(node.op, right, MagnitudeOf(left) * MagnitudeOf(right)) <= kExactInF32;
}

// An operand that was widened to i32, in another type instead.
const Value* As(DType dtype, Builder& b, const Value* operand) {
  if (IsViewed(operand)) return b.Emit(operand->producer->op, {As(dtype, b, operand->operand())});
  return b.Emit(Cast{dtype}, {operand->From<Cast>() != nullptr ? operand->operand() : operand});
}

bool IsOffset(const Value* sums) { return Is(sums, Fn::kAdd) || Is(sums, Fn::kSub); }

// Sums that were made exactly in f32, and any constant that was added to them as i32, as f32 again.
// One addition of exact floats rounds as the conversion does.
const Value* WithoutIntegers(Builder& b, const Value* sums) {
  if (!IsOffset(sums)) return As(DType::kF32, b, sums);
  const std::optional<PerChannel> addend = PerChannel::Of(sums->operand(1));
  if (!addend || !addend->Abs().AreBelow(kExactInF32) || sums->operand()->From<Cast>() == nullptr)
    return b.Emit(Cast{DType::kF32}, {sums});
  return b.Emit(sums->producer->op,
                {sums->operand()->operand(), b.Emit(Cast{DType::kF32}, {sums->operand(1)})});
}

// Whether the instruction takes bytes of one sign only.
bool FlipsFor(const Node& node, const Dot& dot) {
  return IsDepthwise(node) ? dot.depth() > 1 : dot.is_named();
}

// How an integer product is computed.
struct Method {
  const Dot* dot = nullptr;
  bool in_floats = false;
  int side = 3;                  // As a ByteMethod's.
  const Value* bytes = nullptr;  // Null if it reads i16, less the zero point.
};

// Winograd's method multiplies i16, and gains little on an instruction for several terms.
// The side is 0 for the direct sum.
int WinogradSide(const Node& node, const Dot* dot, const ByteProduct& bytes) {
  if (node.As<Conv>() == nullptr || (dot != nullptr && ((dot->terms > 1 && dot->chain == 1) ||
                                                        dot->scalar_sum != ScalarSum::kNone)))
    return 0;
  const int side = BestWinogradSide(*node.As<Conv>(), node.inputs[0],
                                    StaticExtents(node.inputs[1]->shape()).value());
  return side != 0 && TapsOf(node) == Shape{3, 3} &&
                 integer_winograd::IsExactFor(bytes.weights, side)
             ? side
             : 0;
}

Method MethodFor(const Node& node, std::span<const Dot> dots, bool winograd, Remarks& remarks) {
  const std::optional<ByteProduct> bytes = MatchByteProduct(node.op, node.inputs);
  std::string why;
  Method method = {Choose(node, dots, bytes, why)};
  const Dot* dot = method.dot;
  if (const int side = winograd && bytes ? WinogradSide(node, dot, *bytes) : 0; side != 0)
    return {.side = side, .bytes = bytes.value().bytes};
  const bool has_plain_sums = std::ranges::count(dots, ScalarSum::kPlain, &Dot::scalar_sum) > 0;
  method.in_floats = dot == nullptr && !has_plain_sums && SuitsFloats(node);
  if (dot == nullptr || dot != &*std::ranges::find(dots, DType::kI32, &Dot::sum)) {
    const std::string_view way = dot != nullptr     ? dot->name
                                 : method.in_floats ? "exact f32"
                                                    : "plain i32";
    remarks[std::format("A quantised product is computed with {}: {}.", way, why)].push_back(
        node.origin);
  }
  bool reads_bytes = false;
  // A vector of channels, or a scalar, is widened as it is loaded.
  if (bytes && IsDepthwise(node)) {
    reads_bytes =
        HasFixedZero(*bytes) &&
        (dot != nullptr || MostSum(node.op, node.inputs[1], UINT8_MAX * -INT8_MIN) <= kExactInF32);
  } else if (bytes && !method.in_floats) {
    reads_bytes =
        dot == nullptr || ByteSize(dot->left) == 1 || dot->shared == SharedFactor::kScalar;
  }
  if (bytes && reads_bytes) method.bytes = bytes->bytes;
  return method;
}

// `stored` is the type of the bytes in memory, where the instruction takes either sign.
const Value* Multiply(Builder& b, const Node& node, const Values& inputs, const Method& method,
                      DType stored) {
  Op op = node.op;
  const Dot* dot = method.dot;
  if (dot != nullptr && dot->is_named()) {
    auto* conv = std::get_if<Conv>(&op);
    (conv != nullptr ? conv->dot : std::get<MatMul>(op).dot) = dot->name;
  }
  const int depth = dot != nullptr ? dot->depth() : 1;
  const Value* weights = method.in_floats ? As(DType::kF32, b, inputs[1]) : inputs[1];
  const Value* sums = nullptr;
  if (method.bytes != nullptr) {
    const bool pads = IsDepthwise(node) || (dot != nullptr && dot->scalar_sum != ScalarSum::kNone);
    sums = MultiplyBytes(b, op, MatchByteProduct(op, inputs).value(), weights,
                         {dot != nullptr && FlipsFor(node, *dot) ? dot->left : stored,
                          weights->dtype(), depth, pads, method.side});
  } else if (method.in_floats) {
    sums = b.Emit(op, {As(DType::kF32, b, inputs[0]), weights});
  } else if (depth > 1) {
    const Value* left = InWholeRuns(b, op, As(dot->left, b, inputs[0]), weights, depth);
    sums = b.Emit(op, {b.Emit(Cast{DType::kI32}, {left}), weights});
  } else {
    sums = b.Emit(op, inputs);
  }
  return b.Emit(Cast{DType::kI32}, {sums});
}

// Without an instruction for four bytes at once, floats are exact, and faster than 32-bit integers.
const Value* MultiplyBlocks(Builder& b, BlockMatMul op, Values inputs, std::span<const Dot> dots) {
  const auto dot = std::ranges::find_if(dots, [&](const Dot& each) {
    return each.terms == 4 && ByteSize(each.left) == 1 && each.scalar_sum == ScalarSum::kNone &&
           (1 << op.bits) <= each.weight_limit.value_or(UINT8_MAX + 1);
  });
  if (dot != dots.end()) {
    op.dot = dot->name;
  } else {
    inputs[0] = b.Emit(Cast{DType::kF32}, {inputs[0]});
  }
  return b.Emit(op, inputs);
}

}  // namespace

Graph ChooseProducts(const Graph& graph, std::span<const Dot> dots, bool winograd,
                     Remarks& remarks) {
  std::unordered_map<const Node*, Method> methods;
  std::unordered_set<const Node*> flipped;
  ForEachNode(graph.body, [&](const Node& node) {
    if (!IsNarrowProduct(node)) return;
    const Method& method = methods[&node] = MethodFor(node, dots, winograd, remarks);
    // Bytes of the wrong sign are stored flipped, and whatever else reads them flips them back.
    if (method.bytes != nullptr && method.dot != nullptr && FlipsFor(node, *method.dot) &&
        method.bytes->dtype() != method.dot->left)
      flipped.insert(method.bytes->producer);
  });
  const auto stored_type = [&](const Value* bytes) {
    const bool is_signed = (bytes->dtype() == DType::kI8) != flipped.contains(bytes->producer);
    return is_signed ? DType::kI8 : DType::kU8;
  };
  const auto apply = [&](Builder& b, const Node& node,
                         const Values& inputs) -> std::optional<Values> {
    if (flipped.contains(&node) && (IsElementwise(node.op) || node.As<Gather>() != nullptr))
      return Values{Flip(b, Flip(b, b.Emit(node.op, inputs)))};
    if (node.As<BlockMatMul>() != nullptr && inputs[0]->dtype() == DType::kI8)
      return Values{MultiplyBlocks(b, *node.As<BlockMatMul>(), inputs, dots)};
    if (const auto found = methods.find(&node); found != methods.end()) {
      const Method& method = found->second;
      const DType stored = method.bytes != nullptr ? stored_type(method.bytes) : DType::kI16;
      return Values{Multiply(b, node, inputs, method, stored)};
    }
    if (node.op != Op(Cast{DType::kF32})) return std::nullopt;
    const Value* sums = node.inputs[0];
    while (IsOffset(sums) && PerChannel::Of(sums->operand(1))) sums = sums->operand();
    const auto source = methods.find(sums->producer);
    if (source == methods.end() || !source->second.in_floats) return std::nullopt;
    return Values{WithoutIntegers(b, inputs[0])};
  };
  // This comes last, since it hides the ranges of the integers.
  return SkipZeroPoints(Rewrite(graph, apply));
}

}  // namespace sylvite

#include "ir/passes/compress_weights.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "ir/block_matrix.h"
#include "ir/evaluate.h"
#include "ir/math.h"
#include "ir/passes/patterns.h"
#include "ir/passes/tables.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

constexpr int64_t kFewestWeights = 1024;
constexpr int64_t kBlock = 32;

// Sums of squares.
struct Error {
  double change = 0, weights = 0;

  void Add(float weight, float rounded) {
    change += double{weight - rounded} * (weight - rounded);
    weights += double{weight} * weight;
  }
  double relative() const { return weights > 0 ? std::sqrt(change / weights) : 0; }
};

// The nearest bf16 that is at least as large.
float AsHalf(float scale) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(scale) + 0xffff) & 0xffff0000);
}

float Steps(float weight, float scale, int64_t bits) {
  const auto half = static_cast<float>(1 << (bits - 1));
  constexpr float kRounder = 0x1.8p23;
  return scale == 0 ? 0 : std::clamp(weight / scale, -half, half - 1) + kRounder - kRounder;
}

// The largest weight becomes the most negative integer. With few bits, a step that is a little
// longer or shorter than that often suits the other weights better.
float ChooseScale(std::span<const float> weights, int64_t bits) {
  const float extreme = std::ranges::max(weights, {}, [](float x) { return std::abs(x); });
  const auto scale_for = [&](float more_steps) {
    return AsHalf(-extreme / (static_cast<float>(1 << (bits - 1)) + more_steps));
  };
  if (bits == 8) return scale_for(-1);
  const auto error_with = [&](float more_steps) {
    const float scale = scale_for(more_steps);
    Error error;
    for (const float weight : weights) error.Add(weight, Steps(weight, scale, bits) * scale);
    return error.change;
  };
  return scale_for(std::ranges::min({0.0F, -0.8F, -0.4F, 0.4F, 0.8F}, {}, error_with));
}

// The f32 values of weights that are worth compressing, and can be.
std::optional<Tensor> FloatsOf(const Value* value) {
  const Tensor* stored = StoredConstant(value);
  if (stored == nullptr || stored->count() < kFewestWeights ||
      (stored->dtype() != DType::kF32 && !IsHalf(stored->dtype())))
    return std::nullopt;
  const Tensor floats = EvaluateOp(Cast{DType::kF32}, {*stored});
  const auto is_modest = [](float x) { return std::abs(x) <= 65504; };  // The largest f16.
  return std::ranges::all_of(std::span(floats.data<float>(), floats.count()), is_modest)
             ? std::optional(floats)
             : std::nullopt;
}

// Gives [columns, depth], from [any..., depth, columns] with no other element.
Tensor ByColumns(const Tensor& weights) {
  const int64_t columns = weights.extents().back(), depth = weights.count() / columns;
  return weights.Strided({columns, depth}, {1, columns}, 0);
}

bool IsMatrix(const Value* value) {
  return value->type.count() == value->shape().end()[-2] * value->shape().back();
}

class Compressor {
 public:
  Compressor(const Graph& graph, WeightFormat format, Compression& report)
      : format_(format), report_(report) {
    ForEachNode(graph.body, [&](const Node& node) {
      if (node.As<MatMul>() == nullptr) return;
      if (const Tensor* weights = StoredConstant(Unbroadcast(node.inputs[1])))
        multiplied_.push_back(weights);
    });
  }

  const Value* Replace(Builder& b, const Node& node, const Values& inputs) {
    origin_ = node.origin;
    if (const auto* gather = node.As<Gather>()) {
      const std::optional<TableLookup> lookup = MatchTableLookup(*gather, inputs);
      return lookup ? LookUp(b, *gather, *lookup, inputs) : nullptr;
    }
    if (node.As<MatMul>() == nullptr && node.As<Conv>() == nullptr) return nullptr;
    const Value* weights = Unbroadcast(inputs[1]);
    const std::optional<Tensor> floats = FloatsOf(weights);
    if (!floats || !Shrinks(weights)) return nullptr;
    const bool fills_panels = node.As<MatMul>() != nullptr && IsMatrix(weights) &&
                              weights->shape().end()[-2].offset() >= kBlock &&
                              weights->shape().back().offset() >= BlockMatMul::kPanel;
    if (format_ != WeightFormat::kF16 && fills_panels) {
      return InBlocks(weights, ByColumns(*floats), format_ == WeightFormat::kInt4 ? 4 : 8)
          .Multiply(b, inputs[0], /*may_round_left=*/false);
    }
    const Value* narrow = format_ == WeightFormat::kF16
                              ? Convert(b, AsHalves(b, weights, *floats), DType::kF32)
                              : AsBytes(b, weights, *floats);
    return b.Emit(node.op, {inputs[0], b.BroadcastTo(narrow, inputs[1]->shape())});
  }

 private:
  bool Shrinks(const Value* weights) const {
    return format_ != WeightFormat::kF16 || !IsHalf(StoredConstant(weights)->dtype());
  }

  const Value* LookUp(Builder& b, const Gather& gather, const TableLookup& lookup,
                      const Values& inputs) {
    const std::optional<Tensor> floats = FloatsOf(lookup.table);
    const int64_t width = lookup.table->shape().back().offset();
    if (!floats || !Shrinks(lookup.table) || width < kBlock) return nullptr;
    const Tensor table = StoredConstant(lookup.table)->Reshaped({floats->count() / width, width});
    const bool is_tied = std::ranges::any_of(multiplied_, [&](const Tensor* weights) {
      return weights->count() == table.count() && ByColumns(*weights) == table;
    });
    // The product counts a matrix that it shares.
    const Value* counted = is_tied ? nullptr : lookup.table;
    if (format_ == WeightFormat::kF16) {
      const Value* halves = b.BroadcastTo(AsHalves(b, counted, *floats), inputs[0]->shape());
      return Convert(b, b.Emit(gather, {halves, inputs[1]}), DType::kF32);
    }
    const int64_t bits = is_tied && format_ == WeightFormat::kInt4 ? 4 : 8;
    return lookup.From(b, InBlocks(counted, floats->Reshaped(table.extents()), bits));
  }

  const Value* AsHalves(Builder& b, const Value* weights, const Tensor& floats) {
    const Tensor halves = EvaluateOp(Cast{DType::kF16}, {floats});
    const Tensor back = EvaluateOp(Cast{DType::kF32}, {halves});
    Error error;
    for (int64_t i = 0; i < floats.count(); ++i)
      error.Add(floats.data<float>()[i], back.data<float>()[i]);
    Count(weights, std::ssize(halves.bytes()), error);
    return b.Literal(halves);
  }

  // Gives signed codes in the shape of `by_columns`, and fills `scales`, which is [columns,
  // blocks].
  Tensor Quantize(const Value* weights, const Tensor& by_columns, int64_t bits, int64_t block,
                  Tensor& scales) {
    const int64_t columns = by_columns.extents()[0], depth = by_columns.extents()[1];
    scales = Tensor(DType::kF32, {columns, (depth + block - 1) / block});
    Tensor codes(DType::kI8, by_columns.extents());
    Error error;
    float* scale = scales.mutable_data<float>();
    for (int64_t first = 0; first < codes.count(); ++scale) {
      const std::span run(by_columns.data<float>() + first, std::min(block, depth - first % depth));
      *scale = ChooseScale(run, bits);
      for (const float weight : run) {
        const float steps = Steps(weight, *scale, bits);
        codes.mutable_data<int8_t>()[first++] = static_cast<int8_t>(steps);
        error.Add(weight, steps * *scale);
      }
    }
    Count(weights, codes.count() * bits / 8 + 2 * scales.count(), error);
    return codes;
  }

  BlockMatrix InBlocks(const Value* weights, const Tensor& by_columns, int64_t bits) {
    const int64_t depth = by_columns.extents()[1], zero = 1 << (bits - 1);
    Tensor scales;
    const Tensor codes = Quantize(weights, by_columns, bits, kBlock, scales);
    const auto read = [&](int64_t column, std::span<uint8_t> to) {
      std::ranges::transform(std::span(codes.data<int8_t>() + column * depth, depth), to.begin(),
                             [&](int8_t code) { return code + zero; });
    };
    return {{bits, kBlock, depth, by_columns.extents()[0]},
            read,
            scales,
            Tensor::FromInts(DType::kU8, {}, {zero})};
  }

  // Bytes times a scale for each column, as NarrowProducts looks for them.
  const Value* AsBytes(Builder& b, const Value* weights, const Tensor& floats) {
    const Tensor by_columns = ByColumns(floats);
    Tensor scales;
    const Tensor codes = Quantize(weights, by_columns, 8, by_columns.extents()[1], scales);
    const Value* bytes = b.Literal(ByColumns(codes).Reshaped(floats.extents()));
    const Value* steps = b.Emit(Cast{DType::kF32}, {b.Emit(Cast{DType::kI32}, {bytes})});
    return b.Apply(Fn::kMul, {steps, b.Literal(scales.Reshaped({scales.count()}))});
  }

  // Null is not counted.
  void Count(const Value* weights, int64_t bytes, const Error& error) {
    if (weights == nullptr || !counted_.insert(weights).second) return;
    ++report_.tensors;
    report_.bytes_before += std::ssize(StoredConstant(weights)->bytes());
    report_.bytes_after += bytes;
    total_.change += error.change;
    total_.weights += error.weights;
    report_.error = total_.relative();
    if (error.relative() < report_.worst_error) return;
    report_.worst_error = error.relative();
    report_.worst_origin = origin_;
  }

  WeightFormat format_;
  Compression& report_;
  std::vector<const Tensor*> multiplied_;
  std::set<const Value*> counted_;
  Error total_;
  std::string origin_;
};

}  // namespace

Graph CompressWeights(const Graph& graph, WeightFormat format, Compression& report) {
  Compressor compressor(graph, format, report);
  return Rewrite(graph, [&](Builder& b, const Node& node, const Values& inputs) {
    const Value* result = compressor.Replace(b, node, inputs);
    return result != nullptr ? std::optional(Values{result}) : std::nullopt;
  });
}

}  // namespace sylvite

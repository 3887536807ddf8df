// RNN, GRU and LSTM differ only in their step. Each direction is one product of all the inputs with
// W, and then a loop.

#include <span>

#include "frontend/ops/build_loop.h"
#include "frontend/ops/control/importers.h"
#include "frontend/ops/control/recurrent_activations.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/merge.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// DynamicQuantizeLSTM alone has the last two, each a scale with its zero point after it.
enum Input : uint8_t {
  kX,
  kW,
  kR,
  kBias,
  kLengths,
  kInitialStates,
  kPeepholes = 7,
  kScaleOfW,
  kScaleOfR = 10
};

// Weights with a scale are integers, and then `x` is quantised to meet them.
const Value* Multiply(Builder& b, const Value* x, const Quantized& weights, bool by_rows = false) {
  if (weights.scale == nullptr) return b.Emit(MatMul{}, {x, weights.x});
  return ScaledProduct(b, QuantizeDynamically(b, x, by_rows), weights).value();
}

// Blocks first..first+count-1, each `width` wide, of the last axis.
const Value* Blocks(Builder& b, const Value* x, const Dim& width, int first, int count = 1) {
  return Narrow(b, x, x->rank() - 1, width * first, width * count);
}

// What a step has to work with, in one direction.
struct Step {
  Builder& b;
  Dim hidden;
  const Value* projected;  // [batch, gates * hidden]: the input times W, with the bias.
  Quantized weights;       // [hidden, gates * hidden]: R.
  const Value* bias;       // R's, if the cell adds it itself. May be null.
  const Value* peepholes;  // May be null.
  std::span<const Activation> activations;
  std::optional<float> clip;

  const Value* Gates(const Value* x, int first, int count = 1) const {
    return Blocks(b, x, hidden, first, count);
  }
  const Value* Add(const Value* x, const Value* y) const {
    return y != nullptr ? b.Apply(Fn::kAdd, {x, y}) : x;
  }
  const Value* Mul(const Value* x, const Value* y) const { return b.Apply(Fn::kMul, {x, y}); }
  const Value* OneMinus(const Value* x) const {
    return b.Apply(Fn::kSub, {b.Scalar(x->dtype(), 1), x});
  }
  // ONNX Runtime quantises together the states that one of its threads has. With a thread for each,
  // no sequence of a batch affects another.
  const Value* TimesR(const Value* x) const { return Multiply(b, x, weights, /*by_rows=*/true); }
  const Value* TimesR(const Value* x, int first, int count) const {
    return b.Emit(MatMul{}, {x, Gates(weights.x, first, count)});
  }
  const Value* Activate(int index, const Value* x) const {
    if (clip) {
      x = b.Apply(Fn::kMax, {x, b.Scalar(x->dtype(), -*clip)});
      x = b.Apply(Fn::kMin, {x, b.Scalar(x->dtype(), *clip)});
    }
    return activations[index](b, x);
  }
};

struct Cell {
  int gates;
  int states;  // The first is the output.
  std::vector<std::string> default_activations;
  bool adds_bias_of_r;
  std::function<Values(const Step&, const Values& states)> step;
};

class RecurrentImporter {
 public:
  RecurrentImporter(NodeContext& node, Cell cell)
      : node_(node),
        b_(node.builder()),
        cell_(std::move(cell)),
        stored_(node.input(kX)->dtype()),
        dtype_(IsStorageOnly(stored_) ? DType::kF32 : stored_),
        batch_first_(node.Flag("layout")),
        clip_(node.Find<float>("clip")) {
    node.Ignore("output_sequence");  // It only says whether Y may be left out.
    auto direction = node.Get<std::string>("direction");
    if (direction == "foward") direction = "forward";  // The first GRU schema's default.
    if (direction == "forward" || direction == "bidirectional") reversals_.push_back(false);
    if (direction == "reverse" || direction == "bidirectional") reversals_.push_back(true);
    if (reversals_.empty()) {
      throw UserError(R"(direction is {}, but must be "forward", "reverse" or "bidirectional")",
                      Quote(direction));
    }
    if (clip_ && !(*clip_ > 0)) throw UserError("clip is {}, but must be positive", *clip_);
    activations_ = ReadActivations(node, cell_.default_activations, directions());
    ReadInputs();
  }

  Values Run() {
    // For Y and each state, the part that each direction gives.
    std::vector<Values> parts(1 + cell_.states);
    for (int direction = 0; direction < directions(); ++direction) {
      const LoopResults results = RunDirection(direction);
      for (const Value* y : results.scanned) {
        parts[0].push_back(b_.Emit(Reshape{{length_, 1, batch_, hidden_}}, {y}));
      }
      for (int i = 0; i < cell_.states; ++i) {
        const Value* state = results.carried[i].tensor();
        parts[1 + i].push_back(b_.Emit(Reshape{{1, batch_, hidden_}}, {state}));
      }
    }
    Values outputs(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!node_.WantsOutput(i)) continue;
      const Value* output = b_.Emit(Concat{i == 0 ? 1 : 0}, parts[i]);
      if (batch_first_) {
        output = b_.Emit(Transpose{i == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2}}, {output});
      }
      outputs[i] = Convert(b_, output, stored_);
    }
    return outputs;
  }

 private:
  int directions() const { return static_cast<int>(reversals_.size()); }

  const Value* Read(size_t index, std::string_view name, const Shape& shape) const {
    const Value* input = node_.input(index);
    if (input == nullptr) return nullptr;
    input = WithShape(b_, input, shape, name);
    return IsFloat(input->dtype()) ? Convert(b_, input, dtype_) : input;
  }

  // As Read, for an input whose first two axes the layout swaps.
  const Value* ReadLaidOut(size_t index, std::string_view name, Shape shape) const {
    if (batch_first_) std::swap(shape[0], shape[1]);
    const Value* input = Read(index, name, shape);
    return input != nullptr && batch_first_ ? b_.Emit(Transpose{{1, 0, 2}}, {input}) : input;
  }

  void ReadInputs() {
    RequireExactRank(node_.input(kX), 3, "X");
    RequireExactRank(node_.input(kW), 3, "W");
    RequireExactRank(node_.input(kR), 3, "R");
    if (node_.input(kScaleOfW) != nullptr) {  // Quantised weights are stored transposed.
      for (const Input index : {kW, kR})
        node_.inputs()[index] = MoveAxis(b_, node_.input(index), 2, 1);
    }
    length_ = node_.input(kX)->shape()[batch_first_ ? 1 : 0];
    batch_ = node_.input(kX)->shape()[batch_first_ ? 0 : 1];
    const std::optional<int64_t> hidden = node_.Find<int64_t>("hidden_size");
    if (hidden && (*hidden < 0 || *hidden > kMaxDim)) throw UserError("hidden_size is {}", *hidden);
    hidden_ = hidden ? Dim(*hidden) : node_.input(kR)->shape()[2];
    const Dim features = node_.input(kW)->shape()[2];
    const Dim width = hidden_ * cell_.gates;
    x_ = ReadLaidOut(kX, "X", {length_, batch_, features});
    w_ = Read(kW, "W", {directions(), width, features});
    r_ = Read(kR, "R", {directions(), width, hidden_});
    bias_ = Read(kBias, "B", {directions(), width * 2});
    peepholes_ = Read(kPeepholes, "P", {directions(), hidden_ * 3});
    for (int i = 0; i < cell_.states; ++i) {
      const Shape shape = {directions(), batch_, hidden_};
      const Value* given =
          ReadLaidOut(kInitialStates + i, i == 0 ? "initial_h" : "initial_c", shape);
      initial_.push_back(given != nullptr ? given : Zeros(b_, {dtype_, shape}));
    }
    if (const Value* lengths = Read(kLengths, "sequence_lens", {batch_})) {
      lengths = Convert(b_, lengths, DType::kI64);
      const Value* in_range =
          b_.Apply(Fn::kAnd, {b_.Apply(Fn::kLe, {b_.DimScalar(0), lengths}),
                              b_.Apply(Fn::kLe, {lengths, b_.DimScalar(length_)})});
      RequireAll(b_, in_range, "sequence_lens must lie in 0.." + ToString(length_));
      lengths_ = b_.Emit(Reshape{{batch_, 1}}, {lengths});
    }
  }

  // One direction's part of W or R, as the right operand of a product.
  Quantized WeightsOf(int direction, const Value* all, Input scale) const {
    auto parameter = [&](size_t index) -> const Value* {
      const Value* given = node_.input(index);
      if (given == nullptr) return nullptr;
      const Shape shape =
          given->rank() < 2 ? Shape{directions()} : Shape{directions(), all->shape()[1]};
      return ElementAt(b_, WithShape(b_, given, shape, "a scale or zero point"), 0, direction);
    };
    return {b_.Emit(Transpose{{1, 0}}, {ElementAt(b_, all, 0, direction)}), parameter(scale),
            parameter(scale + 1)};
  }

  LoopResults RunDirection(int direction) const {
    auto own = [&](const Value* x) { return x != nullptr ? ElementAt(b_, x, 0, direction) : x; };
    const Dim width = hidden_ * cell_.gates;
    const Value* rows = b_.Emit(Reshape{{length_ * batch_, x_->shape()[2]}}, {x_});
    const Value* projected = Multiply(b_, rows, WeightsOf(direction, w_, kScaleOfW));
    const Value* bias_of_r = nullptr;
    if (bias_ != nullptr) {
      const Value* bias = Blocks(b_, own(bias_), width, 0);
      bias_of_r = Blocks(b_, own(bias_), width, 1);
      if (!cell_.adds_bias_of_r) bias = b_.Apply(Fn::kAdd, {bias, bias_of_r});
      projected = b_.Apply(Fn::kAdd, {projected, bias});
    }
    projected = b_.Emit(Reshape{{length_, batch_, width}}, {projected});
    const Quantized weights = WeightsOf(direction, r_, kScaleOfR);
    const Value* peepholes = own(peepholes_);
    const size_t count = cell_.default_activations.size();
    const auto activations = std::span(activations_).subspan(direction * count, count);

    auto body = [&](Builder& b, const Dim& trip, const OnnxValues& carried) {
      const Dim time = reversals_[direction] ? length_ - 1 - trip : trip;
      Values states;
      for (const OnnxValue& state : carried) states.push_back(state.tensor());
      const Values next = cell_.step({b, hidden_, ElementAt(b, projected, 0, time), weights,
                                      bias_of_r, peepholes, activations, clip_},
                                     states);
      // Past the end of its sequence, a state stays and the output is zero.
      auto masked = [&](const Value* within, const Value* past) {
        if (lengths_ == nullptr) return within;
        return b.Apply(Fn::kSelect,
                       {b.Apply(Fn::kLt, {b.DimScalar(time), lengths_}), within, past});
      };
      TripResults results;
      for (size_t i = 0; i < next.size(); ++i) {
        results.carried.push_back(OnnxValue::OfTensor(masked(next[i], states[i])));
      }
      if (node_.WantsOutput(0)) results.scanned = {masked(next[0], b.Scalar(dtype_, 0))};
      return results;
    };
    OnnxValues initial;
    for (const Value* state : initial_) initial.push_back(OnnxValue::OfTensor(own(state)));
    if (length_ == 1) {
      const TripResults only = body(b_, 0, initial);
      return {only.carried, only.scanned, 1};
    }
    LoopForm form(initial.size(), {.changes = true, .extents = {}});
    LoopResults results = BuildLoop(b_, length_, nullptr, initial, body, &form);
    for (const Value*& y : results.scanned) y = reversals_[direction] ? Reversed(b_, y) : y;
    return results;
  }

  NodeContext& node_;
  Builder& b_;
  const Cell cell_;
  const DType stored_, dtype_;
  const bool batch_first_;
  const std::optional<float> clip_;
  std::vector<bool> reversals_;  // One for each direction.
  std::vector<Activation> activations_;
  Dim length_, batch_, hidden_;
  // In layout 0, and in the type that is computed in. Those that are omitted are null.
  const Value* x_ = nullptr;
  const Value* w_ = nullptr;
  const Value* r_ = nullptr;
  const Value* bias_ = nullptr;
  const Value* peepholes_ = nullptr;
  const Value* lengths_ = nullptr;  // i64[batch, 1].
  Values initial_;
};

}  // namespace

Values ImportRnn(NodeContext& node) {
  auto step = [](const Step& s, const Values& states) -> Values {
    return {s.Activate(0, s.Add(s.projected, s.TimesR(states[0])))};
  };
  return RecurrentImporter(node, {1, 1, {"Tanh"}, false, step}).Run();
}

Values ImportGru(NodeContext& node) {
  const bool resets_last = node.Flag("linear_before_reset");
  auto step = [=](const Step& s, const Values& states) -> Values {
    const Value* h = states[0];
    // Otherwise the last gate's product must wait for the reset gate.
    const Value* product = resets_last ? s.Add(s.TimesR(h), s.bias) : s.TimesR(h, 0, 2);
    const Value* update = s.Activate(0, s.Add(s.Gates(s.projected, 0), s.Gates(product, 0)));
    const Value* reset = s.Activate(0, s.Add(s.Gates(s.projected, 1), s.Gates(product, 1)));
    const Value* recalled =
        resets_last ? s.Mul(reset, s.Gates(product, 2)) : s.TimesR(s.Mul(reset, h), 2, 1);
    const Value* candidate = s.Activate(1, s.Add(s.Gates(s.projected, 2), recalled));
    return {s.Add(s.Mul(s.OneMinus(update), candidate), s.Mul(update, h))};
  };
  return RecurrentImporter(node, {3, 1, {"Sigmoid", "Tanh"}, resets_last, step}).Run();
}

Values ImportLstm(NodeContext& node) {
  const bool is_coupled = node.Flag("input_forget");
  auto step = [=](const Step& s, const Values& states) -> Values {
    const Value* sums = s.Add(s.projected, s.TimesR(states[0]));
    auto gate = [&](int index, const Value* cell) {
      const Value* peep =
          s.peepholes != nullptr ? s.Mul(s.Gates(s.peepholes, index), cell) : nullptr;
      return s.Activate(0, s.Add(s.Gates(sums, index), peep));
    };
    const Value* input = gate(0, states[1]);
    const Value* forget = is_coupled ? s.OneMinus(input) : gate(2, states[1]);
    const Value* cell =
        s.Add(s.Mul(forget, states[1]), s.Mul(input, s.Activate(1, s.Gates(sums, 3))));
    // `clip` bounds the gates, and not the cell's own value.
    return {s.Mul(gate(1, cell), s.activations[2](s.b, cell)), cell};
  };
  return RecurrentImporter(node, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, false, step}).Run();
}

}  // namespace sylvite

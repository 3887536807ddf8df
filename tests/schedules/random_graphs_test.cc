// Seeded graphs of the shapes that the passes rewrite and that kernels merge axes in.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/passes/passes.h"
#include "ir/strided.h"
#include "ir/text.h"

namespace sylvite {
namespace {

// The elements are i32, whose sums and products do not depend on their order.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {
    Input({Dim::Symbol("n")});  // So that any shape may use it.
    Shape shape(1 + Below(4));
    std::ranges::generate(shape, [&] { return Extent(); });
    values_.push_back(Input(shape));
    for (int steps = 2 + Below(9); steps > 0; --steps) {
      const Value* value = Step(Below(3) > 0 ? values_.back() : Any(values_));
      if (value != nullptr && AtRunTime(value->type.count(), kLargestN) < 20000) {
        values_.push_back(value);
      }
    }
    graph.body.results = {values_.back()};
    if (Below(3) == 0) graph.body.results.push_back(Any(values_));
    for (size_t i = 0; i < graph.body.results.size(); ++i) {
      graph.outputs.push_back({.name = "y" + std::to_string(i)});
    }
  }

  static constexpr int64_t kLargestN = 11;

  std::vector<Tensor> Inputs(int64_t n) {
    std::vector<Tensor> inputs;
    for (const auto& parameter : graph.body.parameters) {
      inputs.push_back(RandomTensor(parameter->shape(), n));
    }
    return inputs;
  }

  Graph graph;

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  template <typename T>
  T Any(const std::vector<T>& items) {
    return items[Below(items.size())];
  }
  Dim Extent() { return Any<Dim>({1, 1, 2, 3, 4, 6, 8, 9, 17, Dim::Symbol("n")}); }

  static int64_t AtRunTime(const Dim& dim, int64_t n) {
    return Substitute(dim, [&](const Dim::Atom&) { return n; }).constant().value();
  }

  Tensor RandomTensor(const Shape& shape, int64_t n) {
    Ints extents;
    for (const Dim& extent : shape) extents.push_back(AtRunTime(extent, n));
    Ints elements(AtRunTime(Product(shape), n));
    for (int64_t& element : elements) element = Below(15) - 7;
    return Tensor::FromInts(DType::kI32, extents, elements);
  }

  const Value* Input(const Shape& shape) {
    graph.inputs.push_back({.name = "x" + std::to_string(graph.inputs.size()), .shape = shape});
    return graph.body.AddParameter({DType::kI32, shape});
  }

  // A constant or an input, repeated along some axes.
  const Value* Operand(const Shape& shape) {
    Shape own = shape;
    for (Dim& extent : own) {
      if (Below(5) == 0 || !(extent.constant() || extent.symbol())) extent = 1;
    }
    const bool constant = StaticExtents(own) && Below(2) == 0;
    return builder_.BroadcastTo(constant ? builder_.Literal(RandomTensor(own, 0)) : Input(own),
                                shape);
  }

  const Value* Step(const Value* x) {
    Shape shape = x->shape();
    const int axis = Below(shape.size());
    const Fn fn = Any<Fn>({Fn::kAdd, Fn::kMul, Fn::kMax});
    switch (Below(12)) {
      case 0:
        return builder_.Apply(fn, {x, Operand(shape)});
      case 1: {
        Values alike = values_;
        std::erase_if(alike, [&](const Value* value) { return value->shape() != shape; });
        return builder_.Apply(fn, {x, Any(alike)});
      }
      case 2: {
        Ints order(shape.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, random_);
        return builder_.Emit(Transpose{order}, {x});
      }
      case 3:
        return builder_.Emit(Reshape{Regrouped(shape, axis)}, {x});
      case 4:
        return builder_.Emit(Reduce{fn, axis}, {x});
      case 5:
        return builder_.Apply(Fn::kSub, {x, builder_.Emit(Reduce{fn, axis}, {x})});
      case 6: {
        Slice slice{Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
        const int step = Any<int>({-2, -1, 2});
        slice.starts[axis] = step < 0 ? shape[axis] - 1 : 0;
        slice.steps[axis] = step;
        slice.shape[axis] = CeilDiv(shape[axis], std::abs(step));
        return builder_.Emit(slice, {x});
      }
      case 7:
        shape[axis] = Extent();
        return builder_.Emit(
            Concat{axis}, Below(2) == 0 ? Values{x, Operand(shape)} : Values{Operand(shape), x, x});
      case 8:
        if (!ProvablyAtMost(1, shape[axis])) return nullptr;
        shape[axis] = Extent();
        return builder_.Emit(Gather{axis}, {x, Operand(shape)});
      case 9:
        return Multiply(x);
      default:
        return Slide(x, fn);
    }
  }

  Shape Regrouped(Shape shape, int axis) {
    if (axis > 0 && Below(2) == 0) {
      shape[axis - 1] = shape[axis - 1] * shape[axis];
      shape.erase(shape.begin() + axis);
    } else if (shape.size() < 5) {
      const int factor = ExactDiv(shape[axis], 2) ? 2 : 1;
      shape[axis] = FloorDiv(shape[axis], factor);
      shape.insert(shape.begin() + axis + Below(2), factor);
    }
    return shape;
  }

  const Value* Multiply(const Value* x) {
    Shape other = x->shape();
    if (other.size() < 2) return nullptr;
    std::swap(other.back(), other[other.size() - 2]);
    const bool on_the_left = Below(3) > 0;
    other[other.size() - (on_the_left ? 1 : 2)] = Extent();
    const Value* operand = Operand(other);
    return builder_.Emit(MatMul{}, on_the_left ? Values{x, operand} : Values{operand, x});
  }

  // A pooling or a convolution of a channels-first value, as the frontend would import it.
  const Value* Slide(const Value* x, Fn fn) {
    const Shape& shape = x->shape();
    if (shape.size() < 3) return nullptr;
    Sliding sliding;
    Shape taps;
    for (size_t i = 2; i < shape.size(); ++i) {
      taps.emplace_back(1 + Below(3));
      sliding.strides.push_back(1 + Below(2));
      sliding.dilations.push_back(1 + Below(2));
      sliding.before.emplace_back(Below(3));
      sliding.extents.push_back(CeilDiv(shape[i], sliding.strides.back()));
    }
    Ints order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    const Value* y = builder_.Emit(Transpose{order}, {x});
    if (Below(3) == 0) {
      y = builder_.Emit(Window{fn, taps, sliding}, {y});
    } else {
      const int64_t groups =
          Any<int64_t>({1, ExactDiv(shape[1], 2) ? 2 : 1, shape[1].constant().value_or(1)});
      taps.push_back(FloorDiv(shape[1], groups));
      taps.emplace_back(groups * Any<int>({1, 1, 3}));
      y = builder_.Emit(Conv{sliding, groups}, {y, Operand(taps)});
    }
    return builder_.Emit(Transpose{InverseOrder(order)}, {y});
  }

  std::mt19937 random_;
  Builder builder_{graph.body};
  Values values_;
};

constexpr std::array<int64_t, 3> kRunTimeExtents = {0, 1, Generator::kLargestN};

TEST(RandomGraphs, PassesKeepTheNumbers) {
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    Generator generator(seed);
    SCOPED_TRACE(Print(generator.graph, {.large_constants = false}));
    const Graph after = RunPasses(std::move(Generator(seed).graph));
    for (const int64_t n : kRunTimeExtents) {
      const std::vector<Tensor> inputs = generator.Inputs(n);
      ASSERT_TRUE(Evaluate(after, inputs) == Evaluate(generator.graph, inputs)) << "n = " << n;
    }
  }
}

class CompiledGraphs : public testing::TestWithParam<uint32_t> {};

TEST_P(CompiledGraphs, EqualTheEvaluator) {
  Generator generator(GetParam());
  SCOPED_TRACE(Print(generator.graph, {.large_constants = false}));
  const Target& target = ResolveTarget(GetParam() % 4 == 3 ? "rv64gcv" : "host");
  const Executable executable(Compile(std::move(Generator(GetParam()).graph), {.target = &target}));
  for (const int64_t n : kRunTimeExtents) {
    const std::vector<Tensor> inputs = generator.Inputs(n);
    const Guard guard = n == 1 ? Guard::kLow : Guard::kHigh;
    ASSERT_TRUE(executable.Run(inputs, {.guard = guard}) == Evaluate(generator.graph, inputs))
        << "n = " << n;
  }
}

INSTANTIATE_TEST_SUITE_P(Seed, CompiledGraphs, testing::Range(0U, 40U));

}  // namespace
}  // namespace sylvite

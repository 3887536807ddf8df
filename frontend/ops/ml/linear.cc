// Linear models, and support vector machines, which are linear in their kernels' values.

#include <algorithm>
#include <numeric>

#include "frontend/ops/ml/attributes.h"
#include "frontend/ops/ml/importers.h"
#include "frontend/ops/ml/scores.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Floats = std::vector<double>;

Formula ReadSamples(NodeContext& node) {
  Builder& b = node.builder();
  return {b, Convert(b, AsSamples(b, node.input(0)), DType::kF32)};
}

// The product of each sample with each of `count` vectors, which lie end to end.
Formula Dots(Formula x, const Floats& vectors, int64_t count, std::string_view name) {
  Builder& b = x.builder();
  if (count < 1 || vectors.empty() || std::ssize(vectors) % count != 0) {
    throw UserError("{} has {} elements, which are not {} vectors", name, vectors.size(), count);
  }
  const int64_t features = std::ssize(vectors) / count;
  const Shape& shape = x.value()->shape();
  const Value* samples = b.Conform(
      x.value(), {shape[0], features},
      std::format("its input has {} features, but {} has {}", ToString(shape[1]), name, features));
  const Value* rows = b.Literal(Tensor::FromDoubles(x.dtype(), {count, features}, vectors));
  return {b, b.Emit(MatMul{}, {samples, b.Emit(Transpose{{1, 0}}, {rows})})};
}

Formula LinearScores(NodeContext& node, int64_t count) {
  const Formula dots =
      Dots(ReadSamples(node), FloatsOf(node, "coefficients"), count, "coefficients");
  const Floats intercepts = FloatsOf(node, "intercepts");
  if (intercepts.empty()) return dots;
  RequireLength("intercepts", intercepts.size(), count);
  return dots + Numbers(node.builder(), DType::kF32, intercepts);
}

// f64[samples, count]: the kernel's value for each support vector. Distances come from dot
// products, and decisions from large weights of both signs, so both would cancel too much in f32.
Formula KernelValues(NodeContext& node, int64_t count) {
  Builder& b = node.builder();
  enum : uint8_t { kLinear, kPolynomial, kRadial, kSigmoid };
  const int kernel = ChoiceOf(node, "kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"});
  Floats parameters = FloatsOf(node, "kernel_params");
  if (parameters.empty()) parameters.resize(3);
  RequireLength("kernel_params", parameters.size(), 3);
  const double gamma = parameters[0];
  const Floats vectors = FloatsOf(node, "support_vectors");
  const Formula x = ReadSamples(node).To(DType::kF64);
  const Formula dots = Dots(x, vectors, count, "support_vectors");
  if (kernel == kLinear) return dots;
  if (kernel == kRadial) {
    Floats squares(count);
    const size_t features = vectors.size() / count;
    for (size_t i = 0; i < vectors.size(); ++i) squares[i / features] += vectors[i] * vectors[i];
    const Formula distances =
        OverLastAxis(Fn::kAdd, x * x) + Numbers(b, DType::kF64, squares) - dots * 2.0;
    return Formula(b, Exp(b, (distances * -gamma).To(DType::kF32).value())).To(DType::kF64);
  }
  const Formula shifted = dots * gamma + parameters[1];
  return {b, kernel == kSigmoid ? Tanh(b, shifted.value())
                                : Pow(b, shifted.value(), shifted.Number(parameters[2]).value())};
}

// A machine with no support vectors has a weight for each feature, and no kernel.
Formula PrimalScores(NodeContext& node, int64_t count) {
  for (const char* name : {"kernel_type", "kernel_params", "support_vectors"}) node.Ignore(name);
  const Floats rho = FloatsOf(node, "rho");
  if (rho.empty()) throw UserError("it needs the attribute rho");
  return Dots(ReadSamples(node), FloatsOf(node, "coefficients"), count, "coefficients") + rho[0];
}

std::vector<std::pair<int64_t, int64_t>> PairsOf(int64_t classes) {
  std::vector<std::pair<int64_t, int64_t>> pairs;
  for (int64_t i = 0; i < classes; ++i) {
    for (int64_t j = i + 1; j < classes; ++j) pairs.emplace_back(i, j);
  }
  return pairs;
}

// For each pair of classes, a number that is positive if the first wins.
Formula Decisions(NodeContext& node, const Ints& class_sizes) {
  const int64_t classes = std::ssize(class_sizes);
  Ints starts = {0};
  for (const int64_t size : class_sizes) {
    if (size < 0 || size > kMaxDim) throw UserError("vectors_per_class holds {}", size);
    starts.push_back(starts.back() + size);
  }
  const int64_t vectors = starts.back();
  const Floats coefficients = FloatsOf(node, "coefficients");
  RequireLength("coefficients", coefficients.size(), (classes - 1) * vectors);
  const Floats rho = FloatsOf(node, "rho");
  RequireLength("rho", rho.size(), classes * (classes - 1) / 2);

  // A vector has a coefficient against each class but its own.
  Floats weights(rho.size() * vectors);
  auto row = weights.begin();
  for (const auto& [i, j] : PairsOf(classes)) {
    for (const auto& [own, against] : {std::pair(i, j - 1), std::pair(j, i)}) {
      std::copy_n(coefficients.begin() + against * vectors + starts[own], class_sizes[own],
                  row + starts[own]);
    }
    row += vectors;
  }
  const Formula sums = Dots(KernelValues(node, vectors), weights, std::ssize(rho), "coefficients");
  return (sums + Numbers(node.builder(), DType::kF64, rho)).To(DType::kF32);
}

Formula CountVotes(Formula decisions, int64_t classes) {
  const auto pairs = PairsOf(classes);
  // Each pair's vote goes to the second class, and moves to the first if that wins.
  Floats initial(classes), moves(classes * pairs.size());
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const auto [first, second] = pairs[pair];
    ++initial[second];
    moves[first * pairs.size() + pair] = 1;
    moves[second * pairs.size() + pair] = -1;
  }
  return Dots((0.0 < decisions).To(DType::kF32), moves, classes, "rho") +
         Numbers(decisions.builder(), DType::kF32, initial);
}

// By Platt's scaling of each decision.
Formula Probabilities(Formula decisions, int64_t classes, const Floats& slopes,
                      const Floats& offsets) {
  constexpr double kLeast = 1e-7;
  Builder& b = decisions.builder();
  RequireLength("prob_a", slopes.size(), classes * (classes - 1) / 2);
  RequireLength("prob_b", offsets.size(), std::ssize(slopes));
  const Formula odds =
      decisions * Numbers(b, DType::kF32, slopes) + Numbers(b, DType::kF32, offsets);
  const Formula wins = AtMost(AtLeast({b, Sigmoid(b, (-odds).value())}, kLeast), 1 - kLeast);
  const Dim& rows = decisions.value()->shape()[0];
  const Routine couple{"SylviteCouplePairs",
                       {rows, classes},
                       {{DType::kF32, {rows, classes}}, {DType::kF32, {classes + 1, classes}}}};
  return {b, b.EmitAll(couple, {wins.value()})[0]};
}

}  // namespace

Values ImportLinearRegressor(NodeContext& node) {
  const Formula scores = LinearScores(node, node.Get<int64_t>("targets"));
  return {TransformTargets(scores, ReadPostTransform(node)).value()};
}

Values ImportLinearClassifier(NodeContext& node) {
  node.Ignore("multi_class");  // How it was trained.
  const Tensor labels = OneListOf(node, {"classlabels_strings", "classlabels_ints"});
  const PostTransform transform = ReadPostTransform(node);
  // Two classes may share one score.
  const size_t intercepts = FloatsOf(node, "intercepts").size();
  const Dim features = AsSamples(node.builder(), node.input(0))->shape()[1];
  const bool has_one_score =
      intercepts == 0 ? features == std::ssize(FloatsOf(node, "coefficients")) : intercepts == 1;
  if (labels.count() == 2 && has_one_score) {
    const Formula score = LinearScores(node, 1);
    return GiveLabelAndScores(node, labels, 0.0 < score,
                              PairFromScore(score, /*is_probability=*/true, transform));
  }
  const Formula scores = LinearScores(node, labels.count());
  return GiveLabelAndScores(node, labels, BestClass(scores), Transform(scores, transform));
}

Values ImportSvmRegressor(NodeContext& node) {
  const auto vectors = node.Get<int64_t>("n_supports");
  auto dual_scores = [&] {
    const Floats coefficients = FloatsOf(node, "coefficients");
    const Floats rho = FloatsOf(node, "rho");
    RequireLength("coefficients", coefficients.size(), vectors);
    RequireLength("rho", rho.size(), 1);
    const Formula sums = Dots(KernelValues(node, vectors), coefficients, 1, "coefficients");
    return (sums + rho[0]).To(DType::kF32);
  };
  Formula score = vectors == 0 ? PrimalScores(node, 1) : dual_scores();
  if (node.Flag("one_class")) score = Select(0.0 < score, score.Number(1), -1.0);
  return {TransformTargets(score, ReadPostTransform(node)).value()};
}

Values ImportSvmClassifier(NodeContext& node) {
  const Tensor labels = OneListOf(node, {"classlabels_strings", "classlabels_ints"});
  const int64_t classes = labels.count();
  const PostTransform transform = ReadPostTransform(node);
  const Floats slopes = FloatsOf(node, "prob_a");
  const Floats offsets = FloatsOf(node, "prob_b");
  const Ints class_sizes = IntsOf(node, "vectors_per_class");
  if (std::ranges::count(class_sizes, 0) == std::ssize(class_sizes)) {
    const Formula scores = PrimalScores(node, classes);
    return GiveLabelAndScores(node, labels, BestClass(scores), Transform(scores, transform));
  }
  RequireLength("vectors_per_class", class_sizes.size(), classes);
  if (classes < 2) throw UserError("it needs at least 2 classes");
  const Formula decisions = Decisions(node, class_sizes);
  const Formula choice = BestClass(CountVotes(decisions, classes));
  Formula scores = decisions;
  if (!slopes.empty() || !offsets.empty()) {
    scores = Transform(Probabilities(decisions, classes, slopes, offsets), transform);
  } else if (classes > 2) {
    scores = Transform(decisions, transform);
  } else {
    scores = PairFromScore(decisions, transform != PostTransform::kNone, transform);
  }
  return GiveLabelAndScores(node, labels, choice, scores);
}

}  // namespace sylvite

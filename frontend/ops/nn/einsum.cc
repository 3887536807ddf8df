// Einsum, as matrix products of two operands at a time.

#include <algorithm>
#include <limits>
#include <map>

#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "ir/typical_extents.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// A letter, or for the axes of an ellipsis a negative number that counts from its end.
using Labels = std::vector<int>;

struct Term {
  const Value* value;
  Labels labels;  // One for each axis.
};

bool Has(const Labels& labels, int label) { return std::ranges::count(labels, label) != 0; }

int IndexOf(const Labels& labels, int label) {
  return static_cast<int>(std::ranges::find(labels, label) - labels.begin());
}

Labels Filter(Labels labels, const std::function<bool(int)>& keeps) {
  std::erase_if(labels, [&](int label) { return !keeps(label); });
  return labels;
}

Labels operator+(Labels a, const Labels& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Labels ParseTerm(std::string_view text, int ellipsis_rank) {
  Labels labels;
  const size_t ellipsis = text.find("...");
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == ellipsis) {
      for (int label = -ellipsis_rank; label < 0; ++label) labels.push_back(label);
      i += 2;
    } else if ((text[i] >= 'a' && text[i] <= 'z') || (text[i] >= 'A' && text[i] <= 'Z')) {
      labels.push_back(text[i]);
    } else {
      throw UserError("the term {} may hold only letters and one ellipsis", Quote(text));
    }
  }
  return labels;
}

std::vector<Term> ParseOperands(std::string_view text, const Values& operands) {
  if (std::ranges::count(text, ',') + 1 != std::ssize(operands)) {
    throw UserError("the equation has {} terms, but the node has {} inputs",
                    std::ranges::count(text, ',') + 1, operands.size());
  }
  std::vector<Term> terms;
  for (const Value* operand : operands) {
    const std::string_view own = text.substr(0, text.find(','));
    text.remove_prefix(std::min(own.size() + 1, text.size()));
    terms.push_back({operand, ParseTerm(own, operand->rank() + 3 - static_cast<int>(own.size()))});
    if (std::ssize(terms.back().labels) != operand->rank()) {
      throw UserError("the term {} does not fit the shape {}", Quote(own),
                      ToString(operand->shape()));
    }
  }
  return terms;
}

Labels ParseResult(std::optional<std::string_view> text, const std::vector<Term>& terms) {
  Labels all;
  for (const Term& term : terms) all = all + term.labels;
  std::ranges::sort(all);
  if (!text) {
    all = Filter(all, [&](int label) { return label < 0 || std::ranges::count(all, label) == 1; });
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }
  Labels result = ParseTerm(*text, all.empty() ? 0 : -all[0]);
  for (int label : result) {
    if (!Has(all, label) || std::ranges::count(result, label) > 1) {
      throw UserError("the result {} repeats a letter, or has one that no input has", Quote(*text));
    }
  }
  return result;
}

class Contraction {
 public:
  Contraction(Builder& b, std::vector<Term> terms, Labels result)
      : b_(b), terms_(std::move(terms)), result_(std::move(result)) {}

  const Value* Run() {
    for (Term& term : terms_) TakeDiagonals(term);
    Broadcast();
    for (size_t i = 0; i < terms_.size(); ++i) {
      terms_[i] = SumOut(terms_[i], [&](int label) { return IsNeeded(label, i, i); });
    }
    while (terms_.size() > 1) {
      const auto [i, j] = CheapestPair();
      terms_[i] = Multiply(i, j);
      terms_.erase(terms_.begin() + static_cast<ptrdiff_t>(j));
    }
    return Arrange(terms_[0], result_);
  }

 private:
  Shape ShapeOf(const Labels& labels) const {
    Shape shape;
    for (int label : labels) shape.push_back(extents_.at(label));
    return shape;
  }

  const Value* Arrange(const Term& term, const Labels& labels) const {
    Ints order;
    for (int label : labels) order.push_back(IndexOf(term.labels, label));
    return b_.Emit(Transpose{order}, {term.value});
  }

  void TakeDiagonals(Term& term) const {
    for (int axis = term.value->rank() - 1; axis > 0; --axis) {
      const int label = term.labels[axis];
      const int twin = IndexOf(term.labels, label);
      if (twin == axis) continue;
      const Dim side = term.value->shape()[twin];
      b_.RequireEqual(term.value->shape()[axis], side,
                      std::format("axes {} and {} of shape {} share a letter, but differ", twin,
                                  axis, ToString(term.value->shape())));
      // With the two axes as one, the diagonal is every (side + 1)-th element.
      Ints order;
      for (int other = 0; other < term.value->rank(); ++other) {
        if (other != axis) order.push_back(other);
        if (other == twin) order.push_back(axis);
      }
      term.labels.erase(term.labels.begin() + axis);
      Shape shape = term.value->shape();
      shape.erase(shape.begin() + axis);
      Slice diagonal{Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
      diagonal.steps[twin] = side + 1;
      shape[twin] = side * side;
      term.value =
          b_.Emit(diagonal, {b_.Emit(Reshape{shape}, {b_.Emit(Transpose{order}, {term.value})})});
    }
  }

  // Gives each label one extent. A term drops the axes along which it is certain to be repeated.
  void Broadcast() {
    for (const Term& term : terms_) {
      for (int axis = 0; axis < term.value->rank(); ++axis) {
        Dim& extent = extents_.try_emplace(term.labels[axis], 1).first->second;
        extent = b_.BroadcastShapes({{extent}, {term.value->shape()[axis]}})[0];
      }
    }
    for (Term& term : terms_) {
      Term kept{nullptr, {}};
      Shape shape;
      for (int axis = 0; axis < term.value->rank(); ++axis) {
        const Dim& extent = term.value->shape()[axis];
        if (extent == 1 && extents_.at(term.labels[axis]) != 1) continue;
        kept.labels.push_back(term.labels[axis]);
        shape.push_back(extent);
      }
      kept.value = b_.BroadcastTo(b_.Emit(Reshape{shape}, {term.value}), ShapeOf(kept.labels));
      term = kept;
    }
  }

  // Whether the label outlives terms i and j.
  bool IsNeeded(int label, size_t i, size_t j) const {
    for (size_t other = 0; other < terms_.size(); ++other) {
      if (other != i && other != j && Has(terms_[other].labels, label)) return true;
    }
    return Has(result_, label);
  }

  Term SumOut(Term term, const std::function<bool(int)>& keeps) const {
    for (int axis = 0; axis < term.value->rank(); ++axis) {
      if (!keeps(term.labels[axis])) term.value = b_.Emit(Reduce{Fn::kAdd, axis}, {term.value});
    }
    const Labels kept = Filter(term.labels, keeps);
    return {b_.Emit(Reshape{ShapeOf(kept)}, {term.value}), kept};
  }

  // The one whose product has the fewest elements.
  std::pair<size_t, size_t> CheapestPair() const {
    std::pair<size_t, size_t> best = {0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (size_t j = 1; j < terms_.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        double count = 1;
        for (const auto& [label, extent] : extents_) {
          if ((Has(terms_[i].labels, label) || Has(terms_[j].labels, label)) &&
              IsNeeded(label, i, j)) {
            count *= static_cast<double>(extent.constant().value_or(typical::kEinsumExtent));
          }
        }
        if (count < least) std::tie(least, best) = std::pair(count, std::pair(i, j));
      }
    }
    return best;
  }

  Term Multiply(size_t i, size_t j) const {
    // A product's columns are adjacent in memory, so the result's last axis belongs among them.
    const bool swaps = !result_.empty() && !Has(terms_[j].labels, result_.back()) &&
                       Has(terms_[i].labels, result_.back());
    const Term& left = terms_[swaps ? j : i];
    const Term& right = terms_[swaps ? i : j];
    auto is_needed = [&](int label) { return IsNeeded(label, i, j); };
    const Labels shared = Filter(left.labels, [&](int label) { return Has(right.labels, label); });
    const Labels batch = Filter(shared, is_needed);
    const Labels inner = Filter(shared, std::not_fn(is_needed));
    const Labels rows = Filter(left.labels, [&](int label) { return !Has(shared, label); });
    const Labels columns = Filter(right.labels, [&](int label) { return !Has(shared, label); });
    const Labels all = batch + rows + columns;

    // With nothing to sum, or only one sum for each pair of vectors, a matrix would be degenerate.
    if (inner.empty() || (rows.empty() && columns.empty())) {
      const Labels order = !inner.empty() ? left.labels : terms_.size() == 2 ? result_ : all;
      const Value* product = b_.Apply(Fn::kMul, {Align(left, order), Align(right, order)});
      return SumOut({product, order}, is_needed);
    }
    auto matrices = [&](const Term& term, const Labels& down, const Labels& across) {
      const Shape shape =
          Join({ShapeOf(batch), {Product(ShapeOf(down)), Product(ShapeOf(across))}});
      return b_.Emit(Reshape{shape}, {Arrange(term, batch + down + across)});
    };
    const Value* product =
        b_.Emit(MatMul{}, {matrices(left, rows, inner), matrices(right, inner, columns)});
    return {b_.Emit(Reshape{ShapeOf(all)}, {product}), all};
  }

  // With an axis of extent 1 for each label that the term lacks.
  const Value* Align(const Term& term, const Labels& labels) const {
    auto is_own = [&](int label) { return Has(term.labels, label); };
    Shape shape;
    for (int label : labels) shape.push_back(is_own(label) ? extents_.at(label) : 1);
    return b_.Emit(Reshape{shape}, {Arrange(term, Filter(labels, is_own))});
  }

  Builder& b_;
  std::vector<Term> terms_;
  Labels result_;
  std::map<int, Dim> extents_;
};

}  // namespace

Values ImportEinsum(NodeContext& node) {
  Builder& b = node.builder();
  auto equation = node.Get<std::string>("equation");
  std::erase(equation, ' ');
  const std::string_view text = equation;
  const size_t arrow = text.find("->");
  // Sums wrap, so narrow integers get the same low bits in the type that products have.
  const DType dtype = node.input(0)->dtype();
  Values operands = node.inputs();
  for (const Value*& operand : operands)
    operand = Convert(b, operand, ByteSize(dtype) < 4 ? DType::kI32 : dtype);
  std::vector<Term> terms = ParseOperands(text.substr(0, arrow), operands);
  Labels result =
      ParseResult(arrow == text.npos ? std::nullopt : std::optional(text.substr(arrow + 2)), terms);
  return {Convert(b, Contraction(b, std::move(terms), std::move(result)).Run(), dtype)};
}

}  // namespace sylvite

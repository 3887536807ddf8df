#include "ir/passes/tile_attention.h"

#include <algorithm>
#include <format>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/passes/key_panels.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// Each tile reads all keys and values again, which a shorter one would not repay.
constexpr int64_t kFewestRows = 72;
constexpr int64_t kMostRows = 144;
// Most register tiles' heights divide this.
constexpr int64_t kRowMultiple = 12;
// Keys and values of up to so many elements stay in L2, and then a short tile's scores do too.
constexpr int64_t kMostCached = 200'000;
constexpr int64_t kShortTile = 24;
// Scores of up to a megabyte are left whole.
constexpr int64_t kFewScores = 1 << 18;

// The axis that is cut, counted from the end.
enum class Cut : uint8_t { kRows = 2, kHeads = 3, kBatch = 4 };

bool Has(const Value* value, Cut cut) { return value->rank() >= static_cast<int>(cut); }

const Dim& ExtentOf(const Value* value, Cut cut) {
  return value->shape().end()[-static_cast<int>(cut)];
}

Shape With(Shape shape, Cut cut, const Dim& extent) {
  shape.end()[-static_cast<int>(cut)] = extent;
  return shape;
}

// The rows of one head. Heads that share their keys are multiplied as one matrix of all their rows,
// which a Reshape makes of the scores.
Dim CutExtent(const Value* scores, Cut cut) {
  const bool may_be_grouped = cut == Cut::kRows && scores->From<Reshape>() != nullptr &&
                              Has(scores->operand(), cut) &&
                              scores->operand()->shape().back() == scores->shape().back();
  const Dim& extent = ExtentOf(scores, cut);
  if (!may_be_grouped) return extent;
  const Dim& rows = ExtentOf(scores->operand(), cut);
  return ExactDiv(extent, rows).value_or(0).constant().value_or(0) > 1 ? rows : extent;
}

// How many runs of `whole` lie along the axis that is cut, or 0 if that is not a number.
int64_t RunsOf(const Value* value, Cut cut, const Dim& whole) {
  if (!Has(value, cut)) return 0;
  if (ExtentOf(value, cut) == whole) return 1;
  if (cut != Cut::kRows) return 0;
  return ExactDiv(ExtentOf(value, cut), whole).value_or(0).constant().value_or(0);
}

// The shape with an axis of its own for those runs.
Shape ByRuns(const Value* value, Cut cut, const Dim& whole) {
  Shape shape = With(value->shape(), cut, whole);
  if (const int64_t runs = RunsOf(value, cut, whole); runs > 1) shape.insert(shape.end() - 2, runs);
  return shape;
}

// Whether a tile of the node's result follows from the same tile of its operands.
bool KeepsRows(const Node& node, Cut cut, const Dim& whole) {
  const Shape& shape = node.output()->shape();
  const auto* reduce = node.As<Reduce>();
  const bool only_regroups = node.As<Reshape>() != nullptr &&
                             RunsOf(node.inputs[0], cut, whole) > 0 &&
                             RunsOf(node.output(), cut, whole) > 0 &&
                             std::equal(shape.rbegin(), shape.rbegin() + static_cast<int>(cut) - 1,
                                        node.inputs[0]->shape().rbegin());
  return IsElementwise(node.op) || node.As<Broadcast>() != nullptr || only_regroups ||
         (reduce != nullptr && reduce->axis == std::ssize(shape) - 1);
}

// The values on the way from the first product to the left operand of the second.
class Scores {
 public:
  Scores(const Value* last, Cut cut) : last_(last), cut_(cut), whole_(CutExtent(last, cut)) {
    Visit(last);
  }

  const Dim& whole() const { return whole_; }

  bool Contains(const Value* value) const {
    const auto found = inside_.find(value);
    return found != inside_.end() && found->second;
  }

  bool AreUsedOnlyBy(const Node& product, const Users& users) const {
    auto is_ours = [&](const Node* user) {
      return user == &product ||
             (user != nullptr && user->outputs.size() == 1 && Contains(user->output()));
    };
    return Contains(last_) && !Contains(product.inputs[1]) &&
           std::ranges::all_of(inside_, [&](const auto& entry) {
             return !entry.second || std::ranges::all_of(users.at(entry.first), is_ours);
           });
  }

 private:
  bool Visit(const Value* value) {
    if (const auto known = inside_.find(value); known != inside_.end()) return known->second;
    const bool inside =
        value->producer != nullptr && RunsOf(value, cut_, whole_) > 0 && Follows(*value->producer);
    return inside_[value] = inside;
  }

  bool Follows(const Node& node) {
    if (node.outputs.size() != 1) return false;
    if (node.As<MatMul>() != nullptr)
      return node.output()->shape().back() == last_->shape().back() && !IsWeight(node.inputs[1]);
    return KeepsRows(node, cut_, whole_) &&
           std::ranges::count_if(node.inputs, [&](const Value* input) { return Visit(input); }) > 0;
  }

  const Value* last_;
  Cut cut_;
  Dim whole_;
  std::unordered_map<const Value*, bool> inside_;
};

// Builds the part of the scores that one trip covers.
class Tile {
 public:
  Tile(Builder& outer, Builder& builder, const Value* scores, Cut cut, Dim start, Dim extent)
      : outer_(outer),
        builder_(builder),
        scores_(scores, cut),
        cut_(cut),
        start_(std::move(start)),
        extent_(std::move(extent)) {}

  // Where the tile lies in a tensor of this shape.
  Slice Within(const Shape& shape) const {
    return {With(Shape(shape.size(), 0), cut_, start_), Shape(shape.size(), 1),
            With(shape, cut_, extent_)};
  }

  const Value* Product(const Node& node, const Values& operands) {
    const Value* left = Of(operands[0]);
    const Value* right = cut_ == Cut::kRows ? operands[1] : Of(operands[1]);
    builder_.set_origin(node.origin);
    if (cut_ != Cut::kRows || extent_ != kShortTile) return builder_.Emit(node.op, {left, right});
    if (scores_.Contains(operands[0]))
      return builder_.Emit(node.op, {WithAlignedRows(builder_, left), right});
    return MultiplyByPanels(outer_, builder_, left, right);
  }

 private:
  const Value* Of(const Value* value) {
    if (const auto known = parts_.find(value); known != parts_.end()) return known->second;
    return parts_[value] = Build(value);
  }

  const Value* Build(const Value* value) {
    const Shape shape = With(value->shape(), cut_, RunsOf(value, cut_, scores_.whole()) * extent_);
    if (!scores_.Contains(value)) {
      const Shape by_runs = ByRuns(value, cut_, scores_.whole());
      const Value* part =
          builder_.Emit(Within(by_runs), {builder_.Emit(Reshape{by_runs}, {value})});
      return builder_.Emit(Reshape{shape}, {part});
    }
    const Node& node = *value->producer;
    if (node.As<MatMul>() != nullptr) return Product(node, node.inputs);
    Values inputs;
    for (const Value* input : node.inputs) inputs.push_back(Of(input));
    builder_.set_origin(node.origin);
    if (node.As<Broadcast>() != nullptr) return builder_.Emit(Broadcast{shape}, inputs);
    return builder_.Emit(node.As<Reshape>() != nullptr ? Reshape{shape} : node.op, inputs);
  }

  Builder &outer_, &builder_;
  Scores scores_;
  Cut cut_;
  Dim start_, extent_;
  std::unordered_map<const Value*, const Value*> parts_;
};

// Whether each head is sure to have large scores.
bool HasLargeHeads(const Value* scores) {
  return ProvablyAtMost(kFewScores, CutExtent(scores, Cut::kRows) * scores->shape().back());
}

bool SuitsShortTiles(const Value* scores, const Value* values) {
  const Dim cached = 2 * ExtentOf(values, Cut::kRows) * values->shape().back();
  return IsFloat(scores->dtype()) && scores->dtype() != DType::kF64 &&
         CutExtent(scores, Cut::kRows).constant() && cached.constant() &&
         cached.offset() <= kMostCached && HasLargeHeads(scores);
}

// The last tile of a static extent moves back over rows already done, so this makes those few.
int64_t RowsPerTile(const Dim& rows) {
  if (!rows.constant()) return kMostRows;
  auto cost = [&](int64_t tile) {
    return (rows.offset() + tile - 1) / tile * (tile + kRowMultiple / 2);
  };
  int64_t best = kFewestRows;
  for (int64_t tile = kFewestRows; tile <= kMostRows; tile += kRowMultiple) {
    if (cost(tile) < cost(best)) best = tile;
  }
  return best;
}

const Value* InTiles(Builder& builder, const Node& product, const Values& inputs, Cut cut,
                     bool is_short, int number) {
  const Dim whole = CutExtent(inputs[0], cut);
  const int64_t step = cut != Cut::kRows ? 1 : is_short ? kShortTile : RowsPerTile(whole);
  const Type type = {product.output()->dtype(), ByRuns(product.output(), cut, whole)};
  const Loop loop{.max_trips = CeilDiv(whole, step),
                  .trip = Dim::Symbol(std::format("?tile{}", number)),
                  .trips = Dim::Symbol(std::format("?tiles{}", number)),
                  .results = {type}};
  const Value* go_on = builder.IntScalar(DType::kBool, 1);

  std::vector<Region> body(1);
  Builder inner(body[0], &builder);
  const Dim start = loop.trip * step;
  Tile tile =
      whole.constant() || step == 1
          ? Tile(builder, inner, inputs[0], cut, step == 1 ? start : Min(start, whole - step), step)
          : Tile(builder, inner, inputs[0], cut, start, Max(Min(whole - start, step), 0));
  const Value* so_far = body[0].AddParameter(type);
  const Slice place = tile.Within(type.shape);
  const Value* part = inner.Emit(Reshape{place.shape}, {tile.Product(product, inputs)});
  body[0].results = {go_on, inner.Emit(Insert{place.starts}, {so_far, part})};
  const Values results =
      builder.EmitAll(loop, {go_on, builder.Emit(Uninitialized{type}, {})}, std::move(body));
  return builder.Emit(Reshape{product.output()->shape()}, results);
}

bool IsWorthCutting(const Value* scores, Cut cut, bool is_short) {
  const Dim rows = CutExtent(scores, Cut::kRows);
  if (cut == Cut::kRows)
    return !ProvablyAtMost(rows, kMostRows) && !ProvablyAtMost(scores->type.count(), kFewScores);
  if (!Has(scores, cut) || !HasLargeHeads(scores)) return false;
  // Short tiles count on the cache holding the keys of just one head.
  return cut == Cut::kHeads ? ProvablyAtMost(2, ExtentOf(scores, cut))
                            : is_short && !ProvablyAtMost(ExtentOf(scores, cut), 1);
}

// The nodes from a product of two activations to `value`, by any work that leaves as many elements
// as `count`. It is empty if there is no such way.
std::vector<const Node*> WayFromProduct(const Value* value, const Dim& count,
                                        std::unordered_set<const Value*>& seen) {
  const Node* node = value->producer;
  if (node == nullptr || !node->regions.empty() || value->type.count() != count ||
      !seen.insert(value).second)
    return {};
  if (IsProduct(node->op))
    return IsWeight(node->inputs[1]) ? std::vector<const Node*>() : std::vector{node};
  for (const Value* input : node->inputs) {
    std::vector<const Node*> way = WayFromProduct(input, count, seen);
    if (way.empty()) continue;
    way.push_back(node);
    return way;
  }
  return {};
}

// For large scores that are left whole.
void Explain(const Node& product, Remarks& remarks) {
  std::unordered_set<const Value*> seen;
  const Value* scores = product.inputs[0];
  const std::vector<const Node*> way = WayFromProduct(scores, scores->type.count(), seen);
  if (way.empty()) return;
  const auto obstacle = std::find_if(way.begin() + 1, way.end(), [&](const Node* node) {
    return !KeepsRows(*node, Cut::kRows, CutExtent(scores, Cut::kRows));
  });
  const std::string reason = obstacle == way.end()
                                 ? "another node or an output reads them too"
                                 : std::format("a {} moves their rows", NameOf((*obstacle)->op));
  remarks[std::format("Attention is not tiled, so its scores are stored whole: {}.", reason)]
      .push_back(product.origin);
}

Graph CutScores(const Graph& graph, Cut cut, bool saves_memory, int& loops, Remarks& remarks) {
  const Users users = FindUsers(graph.body);
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<MatMul>() == nullptr || IsWeight(node.inputs[1])) return outputs;
    const bool is_short = !saves_memory && SuitsShortTiles(node.inputs[0], node.inputs[1]);
    if (!IsWorthCutting(node.inputs[0], cut, is_short)) return outputs;
    if (Scores(node.inputs[0], cut).AreUsedOnlyBy(node, users)) {
      outputs = Values{InTiles(builder, node, inputs, cut, is_short, loops++)};
    } else if (cut == Cut::kRows) {
      Explain(node, remarks);
    }
    return outputs;
  });
}

}  // namespace

Graph TileAttention(const Graph& graph, bool saves_memory, Remarks& remarks) {
  int loops = 0;
  Graph tiled = CutScores(graph, Cut::kBatch, saves_memory, loops, remarks);
  tiled = CutScores(tiled, Cut::kHeads, saves_memory, loops, remarks);
  return CutScores(tiled, Cut::kRows, saves_memory, loops, remarks);
}

}  // namespace sylvite

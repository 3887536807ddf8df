#include "ir/passes/tile_attention.h"

#include <algorithm>
#include <format>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/rewrite.h"

namespace sylvite {
namespace {

// Each tile reads all keys and values again, which a shorter one would not repay.
constexpr int64_t kFewestRows = 72;
constexpr int64_t kMostRows = 144;
// Most register tiles' heights divide this.
constexpr int64_t kRowMultiple = 12;
// Scores of up to a megabyte are left whole.
constexpr int64_t kFewScores = 1 << 18;

// The axis that is cut, counted from the end.
enum class Cut : uint8_t { kRows = 2, kHeads = 3 };

bool Has(const Value* value, Cut cut) { return value->rank() >= static_cast<int>(cut); }

const Dim& ExtentOf(const Value* value, Cut cut) {
  return value->shape().end()[-static_cast<int>(cut)];
}

Shape With(Shape shape, Cut cut, const Dim& extent) {
  shape.end()[-static_cast<int>(cut)] = extent;
  return shape;
}

bool IsWeight(const Value* value) {
  while (value->producer != nullptr &&
         (IsView(value->producer->op) || value->From<Cast>() != nullptr)) {
    value = value->operand();
  }
  return value->From<Constant>() != nullptr;
}

// Whether a tile of the node's result follows from the same tile of its operands.
bool KeepsRows(const Node& node, Cut cut) {
  const Shape& shape = node.output()->shape();
  const auto* reduce = node.As<Reduce>();
  const bool only_regroups_batches =
      node.As<Reshape>() != nullptr && Has(node.inputs[0], cut) && Has(node.output(), cut) &&
      std::equal(shape.rbegin(), shape.rbegin() + static_cast<int>(cut),
                 node.inputs[0]->shape().rbegin());
  return IsElementwise(node.op) || node.As<Broadcast>() != nullptr || only_regroups_batches ||
         (reduce != nullptr && reduce->axis == std::ssize(shape) - 1);
}

// The values on the way from the first product to the left operand of the second.
class Scores {
 public:
  Scores(const Value* last, Cut cut) : last_(last), cut_(cut) { Visit(last); }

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
    const bool inside = value->producer != nullptr && Has(value, cut_) &&
                        ExtentOf(value, cut_) == ExtentOf(last_, cut_) && Follows(*value->producer);
    return inside_[value] = inside;
  }

  bool Follows(const Node& node) {
    if (node.outputs.size() != 1) return false;
    if (node.As<MatMul>() != nullptr)
      return node.output()->shape().back() == last_->shape().back() && !IsWeight(node.inputs[1]);
    return KeepsRows(node, cut_) &&
           std::ranges::count_if(node.inputs, [&](const Value* input) { return Visit(input); }) > 0;
  }

  const Value* last_;
  Cut cut_;
  std::unordered_map<const Value*, bool> inside_;
};

// Builds the part of the scores that one trip covers.
class Tile {
 public:
  Tile(Builder& builder, const Value* scores, Cut cut, Dim start, Dim extent)
      : builder_(builder),
        scores_(scores, cut),
        cut_(cut),
        start_(std::move(start)),
        extent_(std::move(extent)) {}

  std::vector<Dim> Starts(const Value* value) const {
    return With(Shape(value->rank(), 0), cut_, start_);
  }

  const Value* Product(const Values& operands, const std::string& origin) {
    const Value* left = Of(operands[0]);
    const Value* right = cut_ == Cut::kRows ? operands[1] : Of(operands[1]);
    builder_.set_origin(origin);
    return builder_.Emit(MatMul{}, {left, right});
  }

 private:
  const Value* Of(const Value* value) {
    if (const auto known = parts_.find(value); known != parts_.end()) return known->second;
    return parts_[value] = Build(value);
  }

  const Value* Build(const Value* value) {
    const Shape shape = With(value->shape(), cut_, extent_);
    if (!scores_.Contains(value)) {
      return builder_.Emit(Slice{Starts(value), Shape(value->rank(), 1), shape}, {value});
    }
    const Node& node = *value->producer;
    if (node.As<MatMul>() != nullptr) return Product(node.inputs, node.origin);
    Values inputs;
    for (const Value* input : node.inputs) inputs.push_back(Of(input));
    builder_.set_origin(node.origin);
    if (node.As<Broadcast>() != nullptr) return builder_.Emit(Broadcast{shape}, inputs);
    return builder_.Emit(node.As<Reshape>() != nullptr ? Reshape{shape} : node.op, inputs);
  }

  Builder& builder_;
  Scores scores_;
  Cut cut_;
  Dim start_, extent_;
  std::unordered_map<const Value*, const Value*> parts_;
};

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
                     int number) {
  const Dim& whole = ExtentOf(inputs[0], cut);
  const int64_t step = cut == Cut::kRows ? RowsPerTile(whole) : 1;
  const Type& type = product.output()->type;
  const Loop loop{.max_trips = CeilDiv(whole, step),
                  .trip = Dim::Symbol(std::format("?tile{}", number)),
                  .trips = Dim::Symbol(std::format("?tiles{}", number)),
                  .results = {type}};
  const Value* go_on = builder.IntScalar(DType::kBool, 1);

  std::vector<Region> body(1);
  Builder inner(body[0], &builder);
  const Dim start = loop.trip * step;
  Tile tile = whole.constant()
                  ? Tile(inner, inputs[0], cut, Min(start, whole - step), step)
                  : Tile(inner, inputs[0], cut, start, Max(Min(whole - start, step), 0));
  const Value* so_far = body[0].AddParameter(type);
  const Value* part = tile.Product(inputs, product.origin);
  body[0].results = {go_on, inner.Emit(Insert{tile.Starts(part)}, {so_far, part})};
  return builder.EmitAll(loop, {go_on, builder.Emit(Uninitialized{type}, {})}, std::move(body))[0];
}

bool IsWorthCutting(const Value* scores, Cut cut) {
  const Dim& rows = ExtentOf(scores, Cut::kRows);
  if (cut == Cut::kRows)
    return !ProvablyAtMost(rows, kMostRows) && !ProvablyAtMost(scores->type.count(), kFewScores);
  // A head gets trips of its own only if it is sure to be large.
  return Has(scores, cut) && ProvablyAtMost(2, ExtentOf(scores, cut)) &&
         ProvablyAtMost(kFewScores, rows * scores->shape().back());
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
  const auto obstacle = std::find_if(
      way.begin() + 1, way.end(), [](const Node* node) { return !KeepsRows(*node, Cut::kRows); });
  const std::string reason =
      obstacle == way.end() ? "another node or an output reads them too"
      : (*obstacle)->As<Reshape>() != nullptr
          ? "a reshape regroups their rows, as where several heads share their keys"
          : std::format("a {} moves their rows", NameOf((*obstacle)->op));
  remarks[std::format("Attention is not tiled, so its scores are stored whole: {}.", reason)]
      .push_back(product.origin);
}

Graph CutScores(const Graph& graph, Cut cut, int& loops, Remarks& remarks) {
  const Users users = FindUsers(graph.body);
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<MatMul>() == nullptr || IsWeight(node.inputs[1]) ||
        !IsWorthCutting(node.inputs[0], cut))
      return outputs;
    if (Scores(node.inputs[0], cut).AreUsedOnlyBy(node, users)) {
      outputs = Values{InTiles(builder, node, inputs, cut, loops++)};
    } else if (cut == Cut::kRows) {
      Explain(node, remarks);
    }
    return outputs;
  });
}

}  // namespace

Graph TileAttention(const Graph& graph, Remarks& remarks) {
  int loops = 0;
  return CutScores(CutScores(graph, Cut::kHeads, loops, remarks), Cut::kRows, loops, remarks);
}

}  // namespace sylvite

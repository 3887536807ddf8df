#include "ir/passes/groups.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

#include "ir/fold.h"
#include "ir/sliding.h"
#include "ir/strided.h"

namespace sylvite {
namespace {

// Halide's compile time grows faster than a pipeline does. The largest math function fits.
constexpr int kMaxGroupCost = 400;
constexpr int kReduceCost = 40;

// The ops that set a kernel's loops, and read their operands from memory.
bool IsAnchor(const Node& node) { return IsProduct(node.op) || node.As<Window>() != nullptr; }

bool IsPointwise(const Node& node) {
  return IsElementwise(node.op) || node.As<Gather>() != nullptr;
}

bool IsComputed(const Node& node) {
  return IsPointwise(node) || IsAnchor(node) || node.As<Reduce>() != nullptr;
}

// A product takes its left operand one element at a time, and converting each to a float costs too
// much.
bool ReadsNarrow(const Node& node, const Value* operand) {
  if (node.As<BlockMatMul>() != nullptr) return operand == node.inputs[BlockMatMul::kScales];
  if (node.As<Window>() != nullptr)
    return IsWidenedHalf(operand) || operand->dtype() == DType::kI32;
  return IsProduct(node.op) &&
         (operand == node.inputs[1] || IsInteger(operand->dtype()) || IsDepthwise(node));
}

bool SameRows(const Node& a, const Node& b) {
  return a.As<Reduce>()->axis == b.As<Reduce>()->axis &&
         a.inputs[0]->shape() == b.inputs[0]->shape();
}

class Grouper {
 public:
  explicit Grouper(const Graph& graph) : users_(FindUsers(graph.body)) {
    Survey(graph.body);
    for (const Node* node : order_ | std::views::reverse) Place(*node);
  }

  Groups Take() { return std::move(roots_); }

 private:
  struct Facts {
    const Region* region = nullptr;
    int position = 0;
    // The last anchor or Reduce that the node depends on.
    const Node* latest = nullptr;
    // The same, if the node can share its kernel.
    const Node* leader = nullptr;
    // For a view: what it comes to, or nothing if it must be copied out.
    std::optional<Strided> view;
  };

  struct Group {
    const Node* anchor = nullptr;  // The only one that may join.
    const Node* rows = nullptr;    // A Reduce with which all others must agree.
    int cost = 0;
  };

  void Survey(const Region& region) {
    for (const auto& node : region.nodes) {
      order_.push_back(node.get());
      Facts& facts = facts_[node.get()];
      facts = {.region = &region, .position = static_cast<int>(order_.size())};
      const bool may_be_free =
          IsFreeKind(*node) || (IsWidening(*node) && FeedsProduct(node->output()));
      if (may_be_free && !IsNeededInMemory(node->output())) facts.view = ViewOf(*node);
      FindLeader(*node, facts);
      for (const Region& inner : node->regions) Survey(inner);
    }
  }

  static bool IsFreeKind(const Node& node) { return IsView(node.op) || node.As<Iota>() != nullptr; }

  bool FeedsProduct(const Value* value) {
    return std::ranges::any_of(users_[value], [&](const Node* user) {
      return user != nullptr &&
             (ReadsNarrow(*user, value) || (IsView(user->op) && FeedsProduct(user->output())));
    });
  }

  bool IsNeededInMemory(const Value* value) {
    return std::ranges::any_of(users_[value], [](const Node* user) {
      return user == nullptr ||
             !(IsComputed(*user) || IsView(user->op) || user->As<Insert>() != nullptr);
    });
  }

  std::optional<Strided> ViewOf(const Node& node) {
    if (node.inputs.empty()) return Dense(node.output()->shape());
    const std::optional<Strided>& source = facts_[node.inputs[0]->producer].view;
    const Strided read = source ? *source : Dense(node.inputs[0]->shape());
    return IsView(node.op) ? ApplyView(read, node.op) : read;
  }

  void FindLeader(const Node& node, Facts& facts) {
    if (IsAnchor(node) || node.As<Reduce>() != nullptr) {
      facts.latest = facts.leader = &node;
      return;
    }
    for (const Value* input : node.inputs) {
      const Node* latest = facts_[input->producer].latest;
      if (facts_[latest].position > facts_[facts.latest].position) facts.latest = latest;
    }
    if (IsPointwise(node) ? facts.view.has_value() : !SpreadsOverRows(node)) return;
    for (const Value* input : node.inputs) {
      if (facts_[input->producer].leader == facts.latest && !EndsKernel(input)) {
        facts.leader = facts.latest;
      }
    }
  }

  // Whether an anchor reads the value, which is then its own kernel's one result.
  bool EndsKernel(const Value* value) {
    if (const auto known = ends_kernel_.find(value); known != ends_kernel_.end())
      return known->second;
    return ends_kernel_[value] = std::ranges::any_of(users_[value], [&](const Node* user) {
             return user != nullptr &&
                    (IsAnchor(*user) || (IsWidening(*user) && FeedsProduct(user->output())));
           });
  }

  // Whether the node repeats, along the rows that they came from, the results of a Reduce.
  bool SpreadsOverRows(const Node& node) {
    if (node.As<Broadcast>() == nullptr) return false;
    const Node* leader = facts_[node.inputs[0]->producer].leader;
    return leader != nullptr && leader->As<Reduce>() != nullptr &&
           node.inputs[0]->shape() == leader->output()->shape() &&
           node.output()->shape() == leader->inputs[0]->shape();
  }

  void Place(const Node& node) {
    if (roots_.contains(&node) || facts_[&node].view) return;
    if (IsComputed(node)) {
      const Node* root = SoleConsumer(node.output());
      if (root != nullptr && Join(node, root)) return;
      if (IsDequantizing(node) && IsOnlyReadInPassing(node.output())) {
        repeated_.insert(&node);
      } else {
        Start(node);
      }
    } else if (node.As<Insert>() != nullptr || IsFreeKind(node)) {
      Start(node);
    }
  }

  // Whether each user takes the value element by element, and so could compute it itself.
  bool IsOnlyReadInPassing(const Value* value) {
    return std::ranges::all_of(users_[value], [&](const Node* user) {
      if (user == nullptr || !(roots_.contains(user) || repeated_.contains(user))) return false;
      return IsElementwise(user->op) || user->As<Reduce>() != nullptr ||
             (user->As<Insert>() != nullptr && user->inputs[0] != value);
    });
  }

  // The root of the group that makes every use of the value, each one element by element.
  const Node* SoleConsumer(const Value* value) {
    const Node* root = nullptr;
    for (const Node* user : users_[value]) {
      const Node* consumer = user != nullptr ? Consumer(*user, value) : nullptr;
      if (consumer == nullptr || (root != nullptr && root != consumer)) return nullptr;
      root = consumer;
    }
    return root;
  }

  const Node* Consumer(const Node& user, const Value* value) {
    const auto group = roots_.find(&user);
    if (group == roots_.end()) return SpreadsOverRows(user) ? SoleConsumer(user.output()) : nullptr;
    if (IsView(user.op) && !PlacesResult(user)) return nullptr;
    for (size_t i = 0; i < user.inputs.size(); ++i) {
      if (user.inputs[i] == value && ReadsFromMemory(user, i)) return nullptr;
    }
    return group->second;
  }

  // Whether a kernel can apply the view as it stores, and still store whole vectors.
  static bool PlacesResult(const Node& view) {
    const auto* transpose = view.As<Transpose>();
    return view.As<Reshape>() != nullptr ||
           (transpose != nullptr && transpose->order.back() + 1 == std::ssize(transpose->order));
  }

  bool Join(const Node& node, const Node* root) {
    Group& group = groups_[root];
    if (facts_[&node].region != facts_[root].region) return false;
    if (group.cost >= kMaxGroupCost && !IsAnchor(node)) return false;
    // Work stays with the anchor or the rows that it follows.
    if (const Node* leader = facts_[&node].leader) {
      if (IsAnchor(*leader)) {
        if (leader != group.anchor) return false;
      } else {
        if (group.anchor != nullptr) return false;
        if (group.rows != nullptr && !SameRows(*leader, *group.rows)) return false;
        group.rows = leader;
      }
    }
    group.cost += node.As<Reduce>() != nullptr ? kReduceCost : 1;
    roots_[&node] = root;
    return true;
  }

  void Start(const Node& root) {
    roots_[&root] = &root;
    const Value* stored = root.output();
    if (root.As<Insert>() != nullptr) stored = root.inputs[1];
    if (root.As<Reshape>() != nullptr) stored = root.inputs[0];
    if (const Node* view = stored->producer; stored->From<Transpose>() != nullptr &&
                                             PlacesResult(*view) &&
                                             (view == &root || users_[stored].size() == 1)) {
      roots_[view] = &root;
      stored = view->inputs[0];
    }
    const Node* leader = facts_[stored->producer].leader;
    if (leader == nullptr) return;
    if (!IsAnchor(*leader)) {
      groups_[&root].rows = leader;
    } else if (!IsPadding(root)) {
      groups_[&root].anchor = leader;
    }
  }

  // Writing inside a border would stop a convolution's tiles from running on across image rows,
  // which costs more than the copy does.
  static bool IsPadding(const Node& node) {
    if (node.As<Insert>() == nullptr) return false;
    const Shape& whole = node.inputs[0]->shape();
    const Shape& part = node.inputs[1]->shape();
    return std::ranges::count_if(std::views::iota(size_t{0}, whole.size()),
                                 [&](size_t axis) { return whole[axis] != part[axis]; }) > 1;
  }

  Users users_;
  std::vector<const Node*> order_;
  // Parameters have no producer, and share the empty entry under null.
  std::unordered_map<const Node*, Facts> facts_;
  std::unordered_map<const Node*, Group> groups_;
  std::unordered_map<const Value*, bool> ends_kernel_;  // A value may have thousands of users.
  Groups roots_;
  std::unordered_set<const Node*> repeated_;  // Each kernel that reads one has its own copy.
};

}  // namespace

bool IsWidening(const Node& node) {
  const auto* cast = node.As<Cast>();
  if (cast == nullptr || (cast->to != DType::kI32 && cast->to != DType::kF32)) return false;
  const DType from = node.inputs[0]->dtype();
  return IsHalf(from) || (IsInteger(from) && ByteSize(from) <= 2);
}

bool IsDequantizing(const Node& node) {
  constexpr int kMostSteps = 8;
  if (node.outputs.size() == 1 && IsWidenedHalf(node.output())) return true;
  const Node* step = &node;
  for (int i = 0; i < kMostSteps && step != nullptr && IsElementwise(step->op); ++i) {
    const Value* operand = step->inputs[0];
    const auto* map = step->As<Map>();
    constexpr std::array kCheap = {Fn::kAdd, Fn::kSub, Fn::kMul, Fn::kShl, Fn::kMulHigh};
    const bool is_cheap =
        step->As<Cast>() != nullptr ||
        (map != nullptr && std::ranges::count(kCheap, map->fn) > 0 && KnownSplat(step->inputs[1]));
    if (!is_cheap || ByteSize(step->output()->dtype()) == 1) return false;
    if (IsByte(operand)) return true;
    step = operand->producer;
  }
  return false;
}

bool ReadsFromMemory(const Node& node, size_t operand) {
  return IsAnchor(node) ||
         (operand == 0 && (node.As<Gather>() != nullptr || node.As<Insert>() != nullptr));
}

Groups FindGroups(const Graph& graph) { return Grouper(graph).Take(); }

}  // namespace sylvite

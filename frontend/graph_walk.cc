#include "frontend/graph_walk.h"

#include <algorithm>
#include <exception>
#include <map>
#include <utility>

#include <format>
#include <numeric>
#include "frontend/file/function_body.h"
#include "frontend/fork.h"
#include "frontend/long_formulas.h"
#include "frontend/operators.h"
#include "frontend/ops/late_rank.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/string_flow.h"
#include "frontend/ops/text/strings.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// Throws for whatever is wrong with the node itself, whichever inputs it gets. Null stands for the
// operator's function body.
const Importer* ChooseImporter(const ModelNode& node) {
  if (node.domain == "com.microsoft.nchwc") {
    throw UserError(
        "ONNX Runtime has laid this out for one CPU's vectors, and the file does not say which; "
        "optimise the model with ORT_ENABLE_EXTENDED instead");
  }
  if (!IsKnownDomain(node.domain)) {
    throw UserError("operators of the domain {} are not supported yet", Quote(node.domain));
  }
  if (!node.in_standard && (node.domain.empty() || node.domain.starts_with("ai.onnx"))) {
    throw UserError("ONNX has no such operator in this opset");
  }
  const Importer* importer = node.in_standard ? FindImporter(node) : nullptr;
  if (importer == nullptr && !HasFunctionBody(node.domain, node.op_type, node.opset)) {
    if (node.op_type == "ImageDecoder") {
      throw UserError("decoding images is out of scope; decode them first, and pass the pixels");
    }
    throw UserError("this operator is not supported yet");
  }
  if (!node.fault.empty()) throw UserError("{}", node.fault);
  return importer;
}

void CheckInputTypes(const ModelNode& node, const OnnxValues& inputs, bool in_function_body) {
  std::map<std::string, size_t> first_of_variable;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const InputRule& rule = node.input_rules[i];
    if (!inputs[i].exists()) {
      if (!rule.optional) throw UserError("input {} ({}) is missing", i, rule.name);
      continue;
    }
    if (std::ranges::count(rule.kinds, inputs[i].kind) == 0) {
      throw UserError("input {} cannot be {}", Quote(node.inputs[i]), ToString(inputs[i].kind));
    }
    const DType dtype = inputs[i].dtype();
    // Some schemas gained bf16 before the operators in their bodies did.
    const DType judged = in_function_body && dtype == DType::kBF16 ? DType::kF16 : dtype;
    if (std::ranges::count(rule.allowed, dtype) + std::ranges::count(rule.allowed, judged) == 0) {
      const std::string list = CommaList(rule.allowed, [](DType each) { return ToString(each); });
      throw UserError("input {} is {}, but must be one of: {}", Quote(node.inputs[i]),
                      ToString(dtype), list);
    }
    if (rule.type_variable.empty()) continue;
    const size_t first = first_of_variable.emplace(rule.type_variable, i).first->second;
    if (inputs[first].dtype() != dtype) {
      throw UserError("inputs {} and {} must have one type, but are {} and {}",
                      Quote(node.inputs[first]), Quote(node.inputs[i]),
                      ToString(inputs[first].dtype()), ToString(dtype));
    }
  }
}

void ForgetLoopForms(const ModelGraph& graph, WalkState& state) {
  state.loop_forms.erase(&graph);
  for (const ModelNode& node : graph.nodes) {
    for (const ModelGraph& subgraph : node.subgraphs) ForgetLoopForms(subgraph, state);
  }
}

// Notes what is wrong with the nodes themselves, in a graph that cannot be imported.
void Survey(const ModelGraph& graph, Builder& builder, Faults& faults) {
  for (const ModelNode& node : graph.nodes) {
    Blame(Origin(node), builder, faults, [&] { ChooseImporter(node); });
    for (const ModelGraph& subgraph : node.subgraphs) Survey(subgraph, builder, faults);
  }
}

}  // namespace

std::string OperatorName(const ModelNode& node) {
  return Escape(node.domain.empty() ? node.op_type : node.domain + "." + node.op_type);
}

std::string Origin(const ModelNode& node) {
  const std::string& name =
      node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name;
  return std::format("node {} ({}, opset {})", Quote(name), OperatorName(node), node.opset);
}

// The place of one node in a walk.
class GraphWalk::Site : public Surroundings {
 public:
  Site(GraphWalk& walk, const ModelNode& node, const StringFlow& strings)
      : walk_(walk), node_(node), strings_(strings) {}

  WalkState& state() override { return walk_.state_; }
  Premises& premises() override { return walk_.premises_; }

  OnnxValues Import(const ModelGraph& graph, Builder& builder, const OnnxValues& arguments,
                    const Premises& premises) override {
    if (arguments.size() != graph.inputs.size()) {
      throw UserError("{} has {} inputs, but must have {}", graph.attribute, graph.inputs.size(),
                      arguments.size());
    }
    Faults faults;
    GraphWalk inner(walk_, graph, builder, faults, premises);
    if (is_expanding_) inner.caller_ = walk_.OriginOf(node_);
    const OnnxValues given = strings_.FromImporter(builder, arguments);
    for (size_t i = 0; i < given.size(); ++i) inner.Define(graph.inputs[i].name, given[i]);
    OnnxValues outputs = inner.Run();
    builder.set_origin(walk_.OriginOf(node_));
    if (!faults.empty() || !std::ranges::all_of(outputs, &OnnxValue::exists)) {
      throw SubgraphError(std::move(faults));
    }
    return strings_.FromSubgraph(builder, std::move(outputs));
  }

  OnnxValues ImportFunctionBody(OnnxValues inputs) {
    const ModelGraph body = ExpandFunctionBody(node_, inputs);
    std::erase_if(inputs, [](const OnnxValue& input) { return !input.exists(); });
    // Another graph, now gone, may have had the same address.
    ForgetLoopForms(body, state());
    is_expanding_ = true;
    const OnnxValues results = Import(body, walk_.builder_, inputs, premises());
    OnnxValues outputs;
    auto next = results.begin();
    for (const std::string& name : node_.outputs)
      outputs.push_back(name.empty() ? OnnxValue() : *next++);
    return outputs;
  }

 private:
  GraphWalk& walk_;
  const ModelNode& node_;
  const StringFlow& strings_;
  bool is_expanding_ = false;
};

GraphWalk::GraphWalk(GraphWalk& outer, const ModelGraph& graph, Builder& builder, Faults& faults,
                     Premises premises)
    : graph_(graph),
      builder_(builder),
      faults_(faults),
      state_(outer.state_),
      outer_(&outer),
      caller_(outer.caller_),
      versions_(outer.versions_),
      premises_(std::move(premises)),
      folding_(outer.folding_) {}

std::string GraphWalk::OriginOf(const ModelNode& node) const {
  return caller_.empty() ? Origin(node) : caller_;
}

void GraphWalk::Define(const std::string& name, OnnxValue value) {
  for (const Value* part : value.parts) {
    if (part->rank() > kHighestRank) {
      throw Unsupported("{} has rank {}, but the limit is {}", Quote(name), part->rank(),
                        kHighestRank);
    }
    RequireFitsMemory(part->shape());
  }
  if (graph_.initializers.contains(name) || !values_.emplace(name, std::move(value)).second) {
    throw UserError("{} is defined twice", Quote(name));
  }
}

void GraphWalk::DefineOutputs(const ModelNode& node, const OnnxValues& outputs) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    if (i >= outputs.size()) {
      throw UserError("it has {} outputs, but computes {}", node.outputs.size(), outputs.size());
    }
    OnnxValue output = outputs[i];
    if (const Value* tensor = output.tensor()) {
      if (state_.shortens_formulas) {
        output.parts = {ShortenFormulas(builder_, tensor)};
      } else {
        RequireShortFormulas(tensor);
      }
    }
    Define(node.outputs[i], std::move(output));
    folding_->Note(outputs[i], /*is_stored=*/node.op_type == "Constant");
  }
  if (folding_->room < 0) {
    throw OverLimit(
        "{}: the constants that the model computes take more than {} MiB and {} times its weights, "
        "which is the limit",
        OriginOf(node), kFreeFoldedBytes >> 20, kFoldedPerStoredByte);
  }
}

void GraphWalk::Folding::Note(const OnnxValue& value, bool is_stored) {
  for (const Value* part : value.parts) {
    const auto* constant = part->From<Constant>();
    if (constant == nullptr || !seen.insert(constant->value.bytes().data()).second) continue;
    room += std::ssize(constant->value.bytes()) * (is_stored ? kFoldedPerStoredByte : -1);
  }
}

OnnxValue GraphWalk::Lookup(const std::string& name) {
  if (auto found = values_.find(name); found != values_.end()) return found->second;
  auto found = graph_.initializers.find(name);
  // The first walk of a graph holds its initializers, so that all paths share them.
  if (outer_ != nullptr && (found == graph_.initializers.end() || &outer_->graph_ == &graph_)) {
    return outer_->Lookup(name);
  }
  if (found == graph_.initializers.end()) {
    throw UserError("{} is undefined: it is not an input, an initializer or a node's output",
                    Quote(name));
  }
  const Initializer& initializer = found->second;
  if (!initializer.fault.empty()) {
    ++state_.malformed_nodes;
    throw SubgraphError({"initializer " + Quote(name) + ": " + initializer.fault});
  }
  const OnnxValue& value = values_[name] = LiteralValue(builder_, initializer.value);
  folding_->Note(value, /*is_stored=*/true);
  return value;
}

OnnxValue GraphWalk::LookupHere(const std::string& name) {
  OnnxValue value = Lookup(name);
  if (!value.is_late()) return value;
  const Ints ranks = PossibleValues(builder_, RankOf(value), RanksOf(value), premises_);
  std::erase_if(value.late_ranks,
                [&](const auto& entry) { return std::ranges::count(ranks, entry.first) == 0; });
  return ranks.size() == 1 ? AtRank(builder_, value, ranks[0]) : value;
}

std::optional<GraphWalk::Question> GraphWalk::ImportNode(const ModelNode& node) {
  auto survey_subgraphs = [&] {
    for (const ModelGraph& subgraph : node.subgraphs) Survey(subgraph, builder_, faults_);
  };
  const Importer* importer = nullptr;
  bool is_downstream_of_fault = false;
  try {
    importer = ChooseImporter(node);
    for (const std::string& name : node.inputs) {
      is_downstream_of_fault |= !name.empty() && !Lookup(name).exists();
    }
  } catch (const UserError&) {
    ++state_.malformed_nodes;
    survey_subgraphs();
    throw;
  }
  if (is_downstream_of_fault) {
    survey_subgraphs();
    return std::nullopt;
  }
  OnnxValues inputs;
  for (const std::string& name : node.inputs) {
    const OnnxValue& input = inputs.emplace_back(name.empty() ? OnnxValue() : LookupHere(name));
    if (input.is_late()) return Question{RankOf(input), RanksOf(input), name};
  }
  CheckInputTypes(node, inputs, !caller_.empty());
  return ImportWithLists(node, importer, std::move(inputs));
}

std::optional<GraphWalk::Question> GraphWalk::ImportWithLists(const ModelNode& node,
                                                              const Importer* importer,
                                                              OnnxValues inputs) {
  try {
    RunImporter(node, importer, inputs);
    return std::nullopt;
  } catch (const UnknownLength& unknown) {
    const Dim& length = unknown.length;
    auto is_such_list = [&](const OnnxValue& input) {
      const Value* x = input.tensor();
      return x != nullptr && x->rank() > 0 && x->shape().back() == length;
    };
    const auto list = std::ranges::find_if(inputs, is_such_list);
    if (list == inputs.end()) throw;

    builder_.RequireAtMost(
        length, kLongestDynamicList,
        std::format("a list whose length is dynamic may have at most {} elements",
                    kLongestDynamicList));
    Ints lengths(kLongestDynamicList + 1);
    std::iota(lengths.begin(), lengths.end(), 0);
    std::ranges::rotate(lengths, lengths.begin() + 1);  // An empty list is the least likely.
    const Value* selector = builder_.DimScalar(length);
    lengths = PossibleValues(builder_, selector, lengths, premises_);
    if (lengths.size() > 1) return Question{selector, lengths, node.inputs[list - inputs.begin()]};
    for (OnnxValue& input : inputs) {
      if (!is_such_list(input)) continue;
      Shape shape = input.tensor()->shape();
      shape.back() = lengths[0];
      input.parts = {builder_.Conform(input.tensor(), shape, unknown.what())};
    }
  }
  return ImportWithLists(node, importer, std::move(inputs));
}

void GraphWalk::RunImporter(const ModelNode& node, const Importer* importer, OnnxValues inputs) {
  StringFlow strings(node, inputs);
  if (strings.substitute() != nullptr) importer = strings.substitute();
  Site site(*this, node, strings);
  if (importer == nullptr) return DefineOutputs(node, site.ImportFunctionBody(std::move(inputs)));
  NodeContext context(node, strings.ToImporter(builder_, std::move(inputs)), builder_, site);
  const Values tensors = (*importer)(context);
  context.RequireAllConsumed();
  DefineOutputs(node, strings.FromImporter(builder_, context.Outputs(tensors)));
}

void GraphWalk::ImportNodes(Nodes nodes) {
  std::vector<const ModelNode*> postponed;
  while (!nodes.empty()) {
    const ModelNode& node = *nodes.front();
    std::optional<Question> question;
    Blame(OriginOf(node), builder_, faults_, [&] {
      try {
        question = ImportNode(node);
      } catch (const Unsupported&) {
        ++state_.malformed_nodes;
        throw;
      }
    });
    if (question) {
      postponed = Fork(*this, *question).Run(nodes);
      nodes = postponed;
    } else {
      for (const std::string& name : node.outputs) MarkLost(name);
      nodes = nodes.subspan(1);
    }
  }
}

OnnxValues GraphWalk::Run() {
  std::vector<const ModelNode*> nodes;
  for (const ModelNode& node : graph_.nodes) nodes.push_back(&node);
  ImportNodes(nodes);

  OnnxValues outputs(graph_.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = graph_.outputs[i].name;
    Blame("output " + Quote(name), builder_, faults_, [&] { outputs[i] = LookupHere(name); });
  }
  return outputs;
}

}  // namespace sylvite

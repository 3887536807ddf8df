#include "schedule/kernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "ir/rewrite.h"
#include "ir/text.h"
#include "schedule/design.h"
#include "schedule/halide/bitcode.h"
#include "schedule/isolated.h"
#include "schedule/overwrite.h"
#include "schedule/packed_tables.h"
#include "support/error.h"

namespace sylvite {
namespace {

std::string HashOf(const std::string& text, size_t bytes) {
  const auto digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(text));
  return llvm::toHex(llvm::ArrayRef(digest).take_front(bytes), /*LowerCase=*/true);
}

// The ONNX nodes that the kernel computes, with its leader's first. Constants and views are shared
// between layers, and carry the name of whichever made them first, so they count only in a plain
// copy.
std::vector<std::string> OriginsOf(const Node& kernel) {
  std::vector<std::string> origins;
  for (const auto& node : kernel.regions[0].nodes) {
    const bool computes =
        !node->inputs.empty() && !IsView(node->op) && node->As<Insert>() == nullptr;
    if (!computes || std::ranges::count(origins, node->origin) > 0) continue;
    origins.insert(node->origin == kernel.origin ? origins.begin() : origins.end(), node->origin);
  }
  if (origins.empty()) origins = {kernel.origin};
  std::erase(origins, "");
  return origins;
}

// One Kernel node with its schedule.
struct Draft {
  Draft(const Node& node, const Target& target)
      : isolated(node.regions[0]), design(isolated.graph->body, target) {
    TiledProduct* product = design.product();
    if (product != nullptr) {
      const Value* right = SourceOf(product->rhs, node.inputs);
      const Constant* constant = right != nullptr ? right->From<Constant>() : nullptr;
      product->Feed(design.nest, constant != nullptr ? &constant->value : nullptr, target.isa);
      if (product->panel.is_packed) {
        weights = &constant->value;
        text = std::format("# packed by {}\n", product->dot->terms);
      }
    }
    if (product != nullptr && product->in_lanes != 0)
      text += std::format("# in lanes if {}\n", ToString(product->in_lanes));
    ForEachNode(node.regions[0], [&](const Node& inner) {
      if (const auto* conv = inner.As<Conv>(); conv != nullptr && conv->padding)
        text += std::format("# padded with {}\n", ToString(*conv->padding));
    });
    // What is left out differs between kernels that share their code.
    text += Print(*isolated.graph, {.origins = false, .optional_attributes = false});
    id = HashOf(text, 6);
  }

  // Which of the node's `inputs` that access reads, or null if it reads no memory.
  const Value* SourceOf(int access, const Values& inputs) const {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (design.nest.accesses[access].base == isolated.graph->body.parameters[i].get())
        return inputs[i];
    }
    return nullptr;
  }

  Isolated isolated;
  Design design;
  const Tensor* weights = nullptr;  // If it packs any.
  std::string text, id;
};

// Gives kernels that read the same weights one width of panel, so that they share one copy. It is
// the tile's width of the kernel with the most rows, which gains most from prefetching.
void ChoosePanels(const std::vector<Design*>& readers) {
  const auto columns = [](Design* design) { return design->product()->tile.columns; };
  const auto claim = [&](Design* design) {
    return std::pair(columns(design).lanes, Typical(design->nest.extent(1)));
  };
  const int width = columns(*std::ranges::max_element(readers, {}, claim)).width();
  std::map<int, int64_t> counts;  // For each width.
  for (Design* design : readers) {
    // Only a schedule file can give a tile whose vectors would straddle two panels.
    const int own = design->product()->panel.width =
        width % columns(design).lanes == 0 ? width : columns(design).width();
    const Dim covered = RoundUp(design->nest.extent(0), columns(design).width());
    counts[own] = std::max(counts[own], CeilDiv(covered, own).constant().value());
  }
  for (Design* design : readers)
    design->product()->panel.count = counts[design->product()->panel.width];
}

// A kernel that cannot read across panels takes the width of the one with the most rows as its own.
void ChooseOwnPanels(const std::vector<Design*>& readers, const std::set<Design*>& amended,
                     Thrift thrift) {
  const auto rows = [](Design* design) { return Typical(design->nest.extent(1)); };
  thrift.panel_width =
      (*std::ranges::max_element(readers, {}, rows))->product()->tile.columns.width();
  for (Design* design : readers) {
    if (!amended.contains(design)) design->ChooseDefault(thrift);
    ChoosePanels({design});
  }
}

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Target& target, const ScheduleEntries& chosen,
            const Thrift& thrift)
      : target_(target), thrift_(thrift), passing_(FindPassingValues(graph)) {
    std::map<std::string, std::vector<Design*>> readers, own_readers;
    std::set<Design*> amended;
    ForEachNode(graph.body, [&](const Node& node) {
      if (node.As<Kernel>() == nullptr) return;
      Draft& draft = drafts_.try_emplace(&node, node, target).first->second;
      Design& design = draft.design;
      design.ChooseDefault(thrift);
      if (const auto entry = chosen.find(draft.id); entry != chosen.end()) {
        Amend(design, entry->second);
        amended.insert(&design);
      }
      if (draft.weights == nullptr) return;
      auto& groups = design.product()->needs_own_panels ? own_readers : readers;
      groups[Panel::Identity(design.nest, *design.product(), *draft.weights)].push_back(&design);
    });
    for (const auto& [identity, designs] : readers) ChoosePanels(designs);
    for (const auto& [identity, designs] : own_readers) ChooseOwnPanels(designs, amended, thrift);
    ForEachNode(graph.body, [&](const Node& node) {
      const auto draft = drafts_.find(&node);
      if (draft != drafts_.end() && draft->second.weights != nullptr)
        packed_.Offer(draft->second.design.nest, *draft->second.design.product(),
                      *draft->second.weights);
    });
  }

  const Value* Lower(Builder& builder, const Node& node, const Values& inputs) {
    Draft& draft = drafts_.at(&node);
    Design& design = draft.design;
    const std::shared_ptr<Graph>& graph = draft.isolated.graph;
    const std::string schedule = design.Text();
    auto neighbours = [design, graph]() mutable { return design.Neighbours(); };

    Values sources;
    for (int access = 0; access < std::ssize(design.nest.accesses); ++access)
      sources.push_back(draft.SourceOf(access, inputs));
    TiledProduct* product = design.product();
    std::string panels;
    if (draft.weights != nullptr) {
      const Panel& panel = product->panel;
      sources[product->rhs] = builder.Literal(panel.Pack(design.nest, *product, *draft.weights));
      panels = std::format("# {} panels of {} columns\n", panel.count, panel.width);
    }
    for (auto& [gather, table] : design.nest.tables) {
      const Constant* constant =
          sources[table.access] != nullptr ? sources[table.access]->From<Constant>() : nullptr;
      const auto packed = constant != nullptr
                              ? packed_.Redirect(design.nest, table, constant->value)
                              : std::nullopt;
      if (!packed) continue;
      sources[table.access] = builder.Literal(*packed);
      panels += std::format("# operand {} in panels of {}\n", table.access, table.panel_width);
    }
    const Footprint footprint = design.Measure();
    const Value* memory = graph->body.results[0]->From<Insert>() != nullptr ? inputs[0] : nullptr;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (passing_.contains(node.inputs[i]) &&
          footprint.overwritable == graph->body.parameters[i].get())
        memory = inputs[i];
    }
    KernelPlan plan(design.nest, footprint, design.task_loop, memory != nullptr);
    const std::optional<int64_t> lead = thrift_.overlaps && memory == nullptr && footprint.sweep &&
                                                sources[footprint.sweep->access] != nullptr
                                            ? LeadOf(design.nest, *footprint.sweep)
                                            : std::nullopt;
    const bool gives_up_threads = (thrift_.has_one_thread || lead) && plan.useful_tasks != 1;
    if (gives_up_threads) {
      plan.useful_tasks = Min(plan.useful_tasks, 1);
      panels += "# one task\n";
    }

    const Dot& dot = design.dot();
    const std::string description =
        std::format("# target {}, {}\n# {}{}\n{}{}", target_.name, dot.name, schedule,
                    memory != nullptr ? " in place" : "", panels, draft.text);
    Call call{.symbol = "sylvite_kernel_" + HashOf(description, 12),
              .result = node.output()->type,
              .in_place = memory != nullptr,
              .scratch_bytes = draft.isolated.Restore(plan.scratch_offsets.back()),
              .useful_tasks = draft.isolated.Restore(plan.useful_tasks)};
    for (const Dim& argument : plan.arguments)
      call.arguments.push_back(draft.isolated.Restore(argument));
    if (symbols_.insert(call.symbol).second) {
      jobs.push_back({call.symbol, description,
                      [plan, family = design.family, graph, &isa = target_.isa, &dot] {
                        return EmitBitcode(plan, family, isa, dot);
                      }});
    }
    uses.push_back({draft.id, schedule, neighbours, call.result, OriginsOf(node),
                    draft.isolated.Restore(footprint.multiply_adds),
                    draft.isolated.Restore(Product(design.nest.StoredExtents())),
                    draft.isolated.Restore(design.nest.BytesMoved())});

    Values operands(call.in_place ? 1 : 0, memory);
    std::ranges::copy_if(sources, std::back_inserter(operands),
                         [](const Value* source) { return source != nullptr; });
    if (lead) {
      call.follows =
          std::ranges::find(operands, sources[footprint.sweep.value().access]) - operands.begin();
      call.lead = *lead;
    }
    return builder.Emit(std::move(call), operands);
  }

  std::vector<KernelJob> jobs;
  std::vector<KernelUse> uses;

 private:
  static void Amend(Design& design, const ScheduleEntry& entry) {
    try {
      design.Amend(entry.schedule);
    } catch (const UserError& error) {
      throw UserError("{}: {}", entry.place, error.what());
    }
  }

  const Target& target_;
  Thrift thrift_;
  std::unordered_set<const Value*> passing_;
  std::unordered_map<const Node*, Draft> drafts_;
  PackedTables packed_;
  std::set<std::string> symbols_;
};

}  // namespace

ScheduledGraph ScheduleKernels(const Graph& graph, const Target& target,
                               const ScheduleEntries& chosen, const Thrift& thrift) {
  Scheduler scheduler(graph, target, chosen, thrift);
  Graph scheduled = Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<Kernel>() != nullptr) outputs = Values{scheduler.Lower(builder, node, inputs)};
    return outputs;
  });
  return {std::move(scheduled), std::move(scheduler.jobs), std::move(scheduler.uses)};
}

}  // namespace sylvite

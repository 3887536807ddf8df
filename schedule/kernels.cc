#include "schedule/kernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <format>
#include <memory>
#include <set>

#include "ir/rewrite.h"
#include "ir/text.h"
#include "schedule/families/defaults.h"
#include "schedule/families/lean.h"
#include "schedule/families/legality.h"
#include "schedule/families/neighbours.h"
#include "schedule/families/panel.h"
#include "schedule/halide/bitcode.h"
#include "schedule/overwrite.h"
#include "schedule/plan.h"
#include "schedule/settings.h"
#include "support/error.h"

namespace sylvite {
namespace {

// A kernel's region as a graph of its own, with its symbols numbered, so that kernels which differ
// only in names, or in where their slices start, are equal.
class Isolated {
 public:
  explicit Isolated(const Region& region) {
    std::unordered_map<const Value*, const Value*> copies;
    for (const auto& parameter : region.parameters) {
      Type type = parameter->type;
      const bool is_filled = IsOnlyFilled(region, parameter.get());
      for (Dim& extent : type.shape) {
        // Which term of a Concat's length is this part's own does not matter to the copy.
        if (is_filled && extent.terms().size() > kFewTerms) {
          extent = NewArgument(extent);
        } else {
          Rename(extent);
        }
      }
      graph->inputs.push_back({"", type.shape});
      copies[parameter.get()] = graph->body.AddParameter(type);
    }
    // Weights are packed at compile time, so where they are sliced must stay known.
    const bool may_pack =
        std::ranges::any_of(region.nodes, [](const auto& node) { return IsProduct(node->op); });
    for (const auto& node : region.nodes) {
      Op op = node->op;
      if (auto* tiled = std::get_if<Winograd>(&op)) taps = std::exchange(tiled->taps, std::nullopt);
      if (auto* insert = std::get_if<Insert>(&op)) {
        for (Dim& start : insert->starts) start = start == 0 ? start : NewArgument(start);
      } else {
        ForEachDim(op, [&](Dim& dim) { Rename(dim); });
      }
      if (auto* slice = std::get_if<Slice>(&op); slice != nullptr && !may_pack) Open(slice->starts);
      Values inputs;
      for (const Value* input : node->inputs) inputs.push_back(copies.at(input));
      copies[node->output()] = graph->body.Append(op, inputs).output();
    }
    graph->outputs.emplace_back();
    graph->body.results = {copies.at(region.results[0])};
  }

  // The same Dim in the caller's symbols.
  Dim Restore(const Dim& dim) const {
    return Substitute(dim, [&](const Dim::Atom& symbol) {
      return originals_[std::stoul(symbol.name.substr(1))];
    });
  }

  // Shared with the job, which outlives this.
  std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  std::optional<Tensor> taps;  // Those of its Winograd, if it has one.

 private:
  static constexpr size_t kFewTerms = 2;

  // Whether the parameter is the memory that the kernel writes into, and nothing else.
  static bool IsOnlyFilled(const Region& region, const Value* parameter) {
    const Value* result = region.results[0];
    return result->From<Insert>() != nullptr && result->producer->inputs[0] == parameter &&
           FindUsers(region)[parameter].size() == 1;
  }

  Dim NewArgument(const Dim& original) {
    originals_.push_back(original);
    return Dim::Symbol(std::format("d{}", originals_.size() - 1));
  }

  // Makes symbols of the starts, which cost nothing as arguments.
  void Open(std::vector<Dim>& starts) {
    for (Dim& start : starts) {
      if (start != 0) start = NewArgument(Restore(start));
    }
  }

  void Rename(Dim& dim) {
    CollectSymbols(dim, originals_);
    dim = Substitute(dim, [&](const Dim::Atom& symbol) {
      const auto original = std::ranges::find(originals_, Dim::Symbol(symbol.name, symbol.range));
      return Dim::Symbol(std::format("d{}", original - originals_.begin()), symbol.range);
    });
  }

  std::vector<Dim> originals_;
};

std::string HashOf(const std::string& text, size_t bytes) {
  const auto digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(text));
  return llvm::toHex(llvm::ArrayRef(digest).take_front(bytes), /*LowerCase=*/true);
}

// That of the kernel itself comes first.
std::vector<std::string> OriginsOf(const Node& kernel) {
  std::vector<std::string> origins = {kernel.origin};
  for (const auto& node : kernel.regions[0].nodes) {
    if (std::ranges::find(origins, node->origin) == origins.end()) origins.push_back(node->origin);
  }
  std::erase(origins, "");
  return origins;
}

class Scheduler {
 public:
  Scheduler(const Target& target, const ScheduleEntries& chosen, const Thrift& thrift)
      : target_(target), chosen_(chosen), thrift_(thrift) {}

  const Value* Lower(Builder& builder, const Node& node, const Values& inputs) {
    const Isolated kernel(node.regions[0]);
    const Region& body = kernel.graph->body;
    Nest nest = BuildNest(body);
    const Value* memory = body.results[0]->From<Insert>() != nullptr ? inputs[0] : nullptr;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (passing.contains(node.inputs[i]) && FindOverwritable(nest) == body.parameters[i].get())
        memory = inputs[i];
    }
    const bool in_place = memory != nullptr;

    // The caller's value for each access that reads memory.
    Values sources(nest.accesses.size(), nullptr);
    for (size_t access = 0; access < sources.size(); ++access) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (nest.accesses[access].base == body.parameters[i].get()) sources[access] = inputs[i];
      }
    }
    const Contraction* contraction = nest.contraction();
    const Value* rhs = contraction != nullptr ? sources[contraction->rhs] : nullptr;
    const Constant* weights = rhs != nullptr ? rhs->From<Constant>() : nullptr;
    Packing packing = {.panels = weights != nullptr && CanPack(nest, weights->value)};
    if (packing.panels)
      packing.terms_per_lane = TermsPerLane(nest, weights->value, target_.isa.integers);
    const std::string group =
        (packing.panels ? std::format("# packed by {}\n", packing.terms_per_lane) : "") +
        Print(*kernel.graph, {.origins = false});
    const std::string id = HashOf(group, 6);
    const Schedule schedule = Choose(id, nest, packing);
    auto neighbours = [nest, schedule, packing, graph = kernel.graph, &target = target_] {
      std::vector<std::string> texts;
      for (const Schedule& s : Neighbours(nest, schedule, target, packing))
        texts.push_back(ToString(s));
      return texts;
    };
    if (packing.panels) {
      const int width = schedule.tile()->columns.width();
      Tensor packed = PackWeights(nest, weights->value, width, packing.terms_per_lane);
      if (std::holds_alternative<WinogradTiles>(nest.family))
        packed = AppendTaps(packed, kernel.taps.value(), width);
      sources[contraction->rhs] = builder.Literal(packed);
    }
    const KernelPlan plan(std::move(nest), schedule, in_place);

    const std::string description =
        std::format("# target {}\n# {}{}\n{}", target_.name, ToString(schedule),
                    in_place ? " in place" : "", group);
    Call call{.symbol = "sylvite_kernel_" + HashOf(description, 12),
              .result = node.output()->type,
              .in_place = in_place,
              .arguments = {},
              .scratch_bytes = kernel.Restore(plan.scratch_offsets.back()),
              .useful_tasks = kernel.Restore(UsefulTasks(plan.nest, schedule))};
    for (const Dim& argument : plan.arguments) call.arguments.push_back(kernel.Restore(argument));
    if (symbols_.insert(call.symbol).second) {
      jobs.push_back({call.symbol, description, [plan, graph = kernel.graph, &target = target_] {
                        return EmitBitcode(plan, target);
                      }});
    }

    uses.push_back({id, ToString(schedule), neighbours, call.result, OriginsOf(node),
                    kernel.Restore(MultiplyAdds(plan.nest))});

    Values operands(in_place ? 1 : 0, memory);
    std::ranges::copy_if(sources, std::back_inserter(operands),
                         [](const Value* source) { return source != nullptr; });
    return builder.Emit(std::move(call), operands);
  }

  std::unordered_set<const Value*> passing;  // See FindPassingValues.
  std::vector<KernelJob> jobs;
  std::vector<KernelUse> uses;

 private:
  Schedule Choose(const std::string& id, const Nest& nest, Packing packing) const {
    const Schedule standard = MakeLean(nest, DefaultSchedule(nest, target_, packing), thrift_);
    const auto entry = chosen_.find(id);
    if (entry == chosen_.end()) return standard;
    try {
      const Schedule amended = Amend(standard, entry->second.schedule);
      if (auto fault = FindFault(nest, amended, target_, packing)) throw UserError("{}", *fault);
      return amended;
    } catch (const UserError& error) {
      throw UserError("{}: {}", entry->second.place, error.what());
    }
  }

  const Target& target_;
  const ScheduleEntries& chosen_;
  Thrift thrift_;
  std::set<std::string> symbols_;
};

}  // namespace

ScheduledGraph ScheduleKernels(const Graph& graph, const Target& target,
                               const ScheduleEntries& chosen, const Thrift& thrift) {
  Scheduler scheduler(target, chosen, thrift);
  scheduler.passing = FindPassingValues(graph);
  Graph scheduled = Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<Kernel>() != nullptr) outputs = Values{scheduler.Lower(builder, node, inputs)};
    return outputs;
  });
  return {std::move(scheduled), std::move(scheduler.jobs), std::move(scheduler.uses)};
}

}  // namespace sylvite

#include "schedule/kernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <format>
#include <memory>
#include <set>

#include "ir/rewrite.h"
#include "ir/text.h"
#include "schedule/bitcode.h"
#include "schedule/pack_weights.h"
#include "schedule/plan.h"
#include "schedule/schedules/defaults.h"

namespace sylvite {
namespace {

// A kernel's region as a graph of its own, with its symbols numbered, so that kernels which differ
// only in names are equal.
class Isolated {
 public:
  explicit Isolated(const Region& region) {
    std::unordered_map<const Value*, const Value*> copies;
    for (const auto& parameter : region.parameters) {
      Type type = parameter->type;
      for (Dim& extent : type.shape) Rename(extent);
      graph->inputs.push_back({"", type.shape});
      copies[parameter.get()] = graph->body.AddParameter(type);
    }
    for (const auto& node : region.nodes) {
      Op op = node->op;
      ForEachDim(op, [&](Dim& dim) { Rename(dim); });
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

 private:
  void Rename(Dim& dim) {
    CollectSymbols(dim, originals_);
    dim = Substitute(dim, [&](const Dim::Atom& symbol) {
      const auto original = std::ranges::find(originals_, Dim::Symbol(symbol.name, symbol.range));
      return Dim::Symbol(std::format("d{}", original - originals_.begin()), symbol.range);
    });
  }

  std::vector<Dim> originals_;
};

std::string SymbolFor(const std::string& description) {
  const auto digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(description));
  return "sylvite_kernel_" + llvm::toHex(llvm::ArrayRef(digest).take_front(12), /*LowerCase=*/true);
}

class Scheduler {
 public:
  explicit Scheduler(const Target& target) : target_(target) {}

  const Value* Lower(Builder& builder, const Node& node, const Values& inputs) {
    const Isolated kernel(node.regions[0]);
    const Region& body = kernel.graph->body;
    const bool in_place = body.results[0]->From<Insert>() != nullptr;
    Nest nest = BuildNest(body);

    // The caller's value for each access that reads memory.
    Values sources(nest.accesses.size(), nullptr);
    for (size_t access = 0; access < sources.size(); ++access) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (nest.accesses[access].base == body.parameters[i].get()) sources[access] = inputs[i];
      }
    }
    const auto* contraction = std::get_if<Contraction>(&nest.family);
    const Value* rhs = contraction != nullptr ? sources[contraction->rhs] : nullptr;
    const Constant* weights = rhs != nullptr ? rhs->From<Constant>() : nullptr;
    const bool pack = weights != nullptr && CanPack(nest, weights->value);
    const Schedule schedule = DefaultSchedule(nest, target_, pack);
    if (pack) {
      const int width = std::get<ContractionSchedule>(schedule.family).columns.width();
      sources[contraction->rhs] = builder.Literal(PackWeights(nest, weights->value, width));
    }
    const KernelPlan plan(std::move(nest), schedule, in_place);

    const std::string description =
        std::format("# target {}\n# {}{}\n{}", target_.name, ToString(schedule),
                    pack ? " packed" : "", Print(*kernel.graph, {.origins = false}));
    Call call{.symbol = SymbolFor(description),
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

    Values operands(inputs.begin(), inputs.begin() + (in_place ? 1 : 0));
    std::ranges::copy_if(sources, std::back_inserter(operands),
                         [](const Value* source) { return source != nullptr; });
    return builder.Emit(std::move(call), operands);
  }

  std::vector<KernelJob> jobs;

 private:
  const Target& target_;
  std::set<std::string> symbols_;
};

}  // namespace

ScheduledGraph ScheduleKernels(const Graph& graph, const Target& target) {
  Scheduler scheduler(target);
  Graph scheduled = Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<Kernel>() != nullptr) outputs = Values{scheduler.Lower(builder, node, inputs)};
    return outputs;
  });
  return {std::move(scheduled), std::move(scheduler.jobs)};
}

}  // namespace sylvite

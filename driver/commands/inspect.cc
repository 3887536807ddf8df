#include <format>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>

#include "driver/commands/commands.h"
#include "driver/commands/options.h"
#include "driver/compile.h"
#include "driver/execute/device.h"
#include "driver/report/page.h"
#include "driver/report/text.h"
#include "support/files.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Json = nlohmann::ordered_json;

struct Costs {
  Dim multiply_adds;
  MemoryUse memory;
};

// Of convolutions and matrix products, by the direct method.
Dim CountMultiplyAdds(const Graph& graph) {
  Dim total;
  ForEachNode(graph.body, [&](const Node& node) {
    if (node.As<MatMul>() != nullptr) {
      total = total + node.output()->type.count() * node.inputs[0]->shape().back();
    } else if (node.As<Conv>() != nullptr) {
      const std::span<const Dim> weights = node.inputs[1]->shape();
      total = total + node.output()->type.count() * Product(weights.first(weights.size() - 1));
    }
  });
  return total;
}

std::vector<Dim> InputSymbols(const Graph& graph) {
  std::vector<Dim> symbols;
  for (const Port& port : graph.inputs) {
    for (const Dim& extent : *port.shape) CollectSymbols(extent, symbols);
  }
  return symbols;
}

void PrintJson(const ImportedModel& model, const std::vector<Dim>& symbols,
               const std::optional<Costs>& costs) {
  auto list = [](const std::vector<ImportedModel::Entry>& entries) {
    Json array = Json::array();
    for (const auto& [name, type] : entries) array.push_back({{"name", name}, {"type", type}});
    return array;
  };
  Json json = {{"opset", model.opset},
               {"inputs", list(model.inputs)},
               {"outputs", list(model.outputs)},
               {"dimensions", Json::array()},
               {"operators", model.operator_counts},
               {"multiply_adds", nullptr},
               {"weight_bytes", nullptr},
               {"workspace_bytes", nullptr},
               {"faults", model.faults}};
  for (const Dim& symbol : symbols) {
    const auto [min, max] = symbol.range();
    json["dimensions"].push_back({{"name", symbol.symbol()->name},
                                  {"min", min},
                                  {"max", max == kMaxDim ? Json() : Json(max)}});
  }
  if (costs) {
    if (auto count = costs->multiply_adds.constant()) json["multiply_adds"] = *count;
    json["weight_bytes"] = costs->memory.weight_bytes;
    if (auto bound = costs->memory.workspace_bound) json["workspace_bytes"] = *bound;
  }
  std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

Facts FactsOf(const ImportedModel& model, const std::vector<Dim>& symbols,
              const std::optional<Costs>& costs) {
  Facts facts;
  auto line = [&](const char* label, const std::string& text) { facts.emplace_back(label, text); };
  line("opset", std::to_string(model.opset));
  for (const auto& [name, type] : model.inputs) line("input", Escape(name) + ": " + type);
  for (const auto& [name, type] : model.outputs) line("output", Escape(name) + ": " + type);
  for (const Dim& symbol : symbols) {
    const auto [min, max] = symbol.range();
    line("dimension",
         Escape(symbol.symbol()->name) + ": " +
             (max == kMaxDim ? std::format("{} or more", min) : std::format("{}..{}", min, max)));
  }
  for (const auto& [name, count] : model.operator_counts) {
    line("operator", std::format("{} x {}", name, count));
  }
  if (costs) {
    line("multiply-adds", ToString(costs->multiply_adds));
    line("weights", ByteText(costs->memory.weight_bytes));
    line("workspace", WorkspaceText(costs->memory));
  }
  for (const std::string& fault : model.faults) line("fault", fault);
  return facts;
}

// On a page, a line for each operator would push the charts out of sight.
Facts JoinOperators(const Facts& facts) {
  Facts joined;
  for (const auto& [label, text] : facts) {
    if (label == "operator" && joined.back().first == label) {
      joined.back().second += ", " + text;
    } else {
      joined.emplace_back(label, text);
    }
  }
  return joined;
}

}  // namespace

int InspectCommand(const Arguments& arguments) {
  const Target& target = ResolveTarget(arguments.targets[0]);
  ImportedModel model = ExamineModel(arguments.model, arguments.import);
  const std::vector<Dim> symbols = InputSymbols(model.graph);
  std::optional<Costs> costs;
  Outline outline;
  if (model.faults.empty()) {
    costs = Costs{.multiply_adds = CountMultiplyAdds(model.graph)};
    const CompileOptions options = CompileOptionsOf(arguments, target);
    if (arguments.html_file) {
      std::tie(costs->memory, outline) = OutlineModel(std::move(model.graph), options);
    } else {
      costs->memory = MeasureMemory(std::move(model.graph), options);
    }
  }
  const Facts facts = FactsOf(model, symbols, costs);
  if (arguments.json) {
    PrintJson(model, symbols, costs);
  } else if (!arguments.html_file) {
    for (const auto& [label, text] : facts) std::cout << std::format("{:<15}{}\n", label, text);
  } else {
    const std::string title = std::format("{} for {}", arguments.model, target.name);
    const std::string page = MakePage(title, JoinOperators(facts), outline);
    if (arguments.html_file->empty()) {
      std::cout << page;
    } else {
      WriteFiles({{*arguments.html_file, page}});
    }
  }
  return model.faults.empty() ? kExitOk : kExitUserError;
}

}  // namespace sylvite

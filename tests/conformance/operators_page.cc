#include "tests/conformance/operators_page.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "frontend/file/function_body.h"
#include "frontend/file/schemas.h"
#include "frontend/operators.h"
#include "support/error.h"
#include "support/files.h"
#include "tests/conformance/suite.h"

namespace sylvite {
namespace {

using Operator = std::pair<std::string, std::string>;  // The domain and the name.

struct Score {
  int cases = 0, passed = 0;

  void Add(const std::string& name) {
    ++cases;
    passed += FindKnownFailure(name) == nullptr ? 1 : 0;
  }
  std::string Text() const { return cases == 0 ? "" : std::format("{} of {}", passed, cases); }
};

// Every operator that has a schema or a row, with the node cases in whose main graph it is.
std::map<Operator, Score> ScoreOperators() {
  std::map<Operator, Score> scores;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    scores[{schema.domain(), schema.Name()}];
  }
  for (const OperatorRow& row : OperatorTable()) {
    const std::string name(row.name);
    const size_t dot = name.rfind('.');
    scores[dot == std::string::npos ? Operator("", name)
                                    : Operator(name.substr(0, dot), name.substr(dot + 1))];
  }
  for (const std::string& name : AllCases()) {
    if (!name.starts_with("node/") || name.find("_expanded") != std::string::npos) continue;
    onnx::ModelProto model;
    Ensure(model.ParseFromString(ReadFile(FolderOf(name) / "model.onnx")), "a case is no model");
    std::set<Operator> used;
    for (const auto& node : model.graph().node()) used.insert({node.domain(), node.op_type()});
    for (const Operator& each : used) scores[each].Add(name);
  }
  return scores;
}

// As in "1-5, 7".
std::string Ranges(const std::set<int>& opsets) {
  std::string text;
  for (const int opset : opsets) {
    if (!opsets.contains(opset - 1)) {
      text += std::format("{}{}", text.empty() ? "" : ", ", opset);
    } else if (!opsets.contains(opset + 1)) {
      text += std::format("-{}", opset);
    }
  }
  return text;
}

std::string Row(const Operator& op, const Score& score) {
  const auto& [domain, name] = op;
  const auto& domains = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const int newest = domains.contains(domain) ? domains.at(domain).second : 1;
  std::set<int> imported, expanded, missing;
  for (int opset = 1; opset <= newest; ++opset) {
    const onnx::OpSchema* schema = Schemas().GetSchema(name, opset, domain);
    if (schema == nullptr) continue;
    if (FindImporter(domain.empty() ? name : domain + "." + name, opset) != nullptr) {
      imported.insert(opset);
    } else if (HasFunctionBody(domain, name, opset)) {
      expanded.insert(opset);
    } else if (!schema->Deprecated()) {
      missing.insert(opset);
    }
  }
  return std::format("| `{}` | {} | {} | {} | {} |\n", name, Ranges(imported), Ranges(expanded),
                     Ranges(missing), score.Text());
}

std::string SuitesSection() {
  std::string text = R"(
## Conformance

These are ONNX 1.24's backend tests, less the list of known failures. The
[conformance test](building.md#conformance) fails unless that list is exact.

| Suite | Cases passed |
|---|---|
)";
  for (const std::string_view suite : kSuites) {
    Score score;
    for (const std::string& name : AllCases()) {
      if (Matches(std::format("{}/*", suite), name)) score.Add(name);
    }
    text += std::format("| {} | {} |\n", suite, score.Text());
  }
  text += "\n| Known failure | Cases | Reason |\n|---|---|---|\n";
  for (const KnownFailure& failure : KnownFailures()) {
    const auto count = std::ranges::count(AllCases(), &failure, FindKnownFailure);
    text += std::format("| `{}` | {} | {} |\n", failure.pattern, count, failure.reason);
  }
  return text;
}

}  // namespace

std::string MakeOperatorsPage() {
  std::string page = R"(# Operators

<!-- Generated: ./bazelw run //tests/conformance:write_operators_page -->

The tables give each operator's opsets, by how it is compiled: with an importer of its own, from the
function body that the standard defines it by, or not at all. The last column counts the node tests
that use it, without those that spell out a function body. [Operator notes](operator_notes.md) has
the limits, and [another page](adding_an_operator.md) shows how to add one.
)" + SuitesSection();
  std::string heading;
  for (const auto& [op, score] : ScoreOperators()) {
    const std::string title = op.first.empty() ? "The standard domain" : op.first;
    if (title != heading) {
      page += std::format("\n## {}\n\n", heading = title);
      page += "| Operator | Importer | Function body | Unsupported | Cases passed |\n";
      page += "|---|---|---|---|---|\n";
    }
    page += Row(op, score);
  }
  return page;
}

}  // namespace sylvite

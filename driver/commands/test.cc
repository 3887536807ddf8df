#include <algorithm>
#include <filesystem>
#include <iostream>

#include "driver/commands/case_folder.h"
#include "driver/commands/commands.h"
#include "driver/commands/departure.h"
#include "driver/commands/import_for_data.h"
#include "driver/commands/options.h"
#include "driver/commands/overflow.h"
#include "driver/compile.h"
#include "driver/data/compare.h"
#include "driver/data/tensor_files.h"
#include "driver/execute/device.h"
#include "driver/report/text.h"
#include "llvm/ADT/StringExtras.h"
#include "support/error.h"
#include "support/files.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

// Of each data set, and of each case.
constexpr size_t kMostOutputsShown = 3, kMostLinesShown = 10;

std::string FirstLines(const std::string& text) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(text).split(lines, '\n');
  if (lines.size() <= kMostLinesShown + 1) return text;
  return std::format("{}\nand {} more lines",
                     llvm::join(llvm::ArrayRef(lines).take_front(kMostLinesShown), "\n"),
                     lines.size() - kMostLinesShown);
}

// Throws UserError with a line for each thing that is wrong.
void CheckCase(const fs::path& folder, const Target& target, Arguments arguments) {
  if (!fs::exists(folder / "model.onnx")) {
    throw UserError("a case is a folder that holds model.onnx, and this is not one");
  }
  const std::vector<fs::path> data_sets = FindDataSets(folder);
  const Tolerance tolerance = ReadTolerance(folder);
  auto read = [&](const Interface& interface) {
    std::vector<std::vector<NamedValue>> calls;
    for (const fs::path& data_set : data_sets)
      calls.push_back(ReadDataSet(data_set, "input", interface.inputs()));
    return calls;
  };
  arguments.model = folder / "model.onnx";
  ImportedModel model = ImportForData(arguments.model, arguments.import, read);
  const Interface interface(model.graph);
  const std::vector<Slot>& outputs = interface.outputs();
  const Executable executable(Compile(std::move(model.graph), CompileOptionsOf(arguments, target)));

  std::string report;
  for (const fs::path& data_set : data_sets) {
    auto note = [&](const std::string& fault) {
      report += (report.empty() ? "" : "\n") + data_set.filename().string() + ": " + fault;
    };
    try {
      const std::vector<NamedValue> want = ReadDataSet(data_set, "output", outputs);
      const std::vector<NamedValue> inputs = ReadDataSet(data_set, "input", interface.inputs());
      const std::vector<NamedValue> got = interface.FromPorts(RunToFirstOverflow(
          executable, interface.ToPorts(inputs), arguments.model, target, arguments));
      size_t differing = 0;
      for (size_t i = 0; i < want.size(); ++i) {
        const auto difference = CompareValues(got[i], want[i], outputs[i], tolerance);
        if (difference && ++differing <= kMostOutputsShown)
          note(std::format("output {}: {}", Quote(outputs[i].name), *difference));
      }
      if (differing > kMostOutputsShown) note(std::format("{} outputs differ in all", differing));
      if (auto departure = FindDeparture({arguments, model, target, inputs},
                                         ReadInnerValues(data_set), tolerance)) {
        note(*departure);
      }
    } catch (const UserError& error) {
      note(error.what());
    }
  }
  if (!report.empty()) throw UserError("{}", report);
}

}  // namespace

int TestCommand(const Arguments& arguments) {
  const std::vector<const Target*> targets = TargetsOf(arguments);
  int passed = 0;
  int failed = 0;
  int status = kExitOk;
  for (const std::string& folder : arguments.cases) {
    for (const Target* target : targets) {
      const std::string title = std::format("{} ({})\n", Escape(folder), target->name);
      auto fail = [&](int severity, const std::string& report) {
        ++failed;
        status = std::max(status, severity);
        std::cout << "FAIL " << title << PrefixLines("  ", FirstLines(report)) << std::flush;
      };
      try {
        CheckCase(folder, *target, arguments);
        ++passed;
        std::cout << "PASS " << title << std::flush;
      } catch (const UserError& error) {
        fail(kExitUserError, error.what());
      } catch (const fs::filesystem_error& error) {
        fail(kExitUserError, error.what());
      } catch (const std::exception& error) {
        fail(kExitInternalError, std::string("internal error: ") + error.what());
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return status;
}

}  // namespace sylvite

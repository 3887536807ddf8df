#include <filesystem>
#include <format>
#include <iostream>
#include <ranges>

#include "driver/commands/commands.h"
#include "driver/commands/options.h"
#include "driver/compile.h"
#include "driver/execute/device.h"
#include "driver/report/text.h"
#include "ir/passes/compress_weights.h"
#include "ir/rewrite.h"
#include "llvm/ADT/StringExtras.h"
#include "support/files.h"
#include "targets/library/c_names.h"
#include "targets/library/cpu_needs.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

std::string DefaultName(const fs::path& model) {
  const fs::path folder = fs::absolute(model).lexically_normal().parent_path().filename();
  return model.stem() == "model" && !folder.empty() ? folder : model.stem();
}

CompileOptions OptionsFor(const Arguments& arguments, const std::vector<const Target*>& targets) {
  CompileOptions options = CompileOptionsOf(arguments, *targets[0]);
  options.name = arguments.name.empty() ? DefaultName(arguments.model) : arguments.name;
  for (const Target* other : targets | std::views::drop(1)) {
    options.other_targets.push_back(other);
    options.other_schedules[std::string(other->name)] =
        CompileOptionsOf(arguments, *other).schedules;
  }
  return options;
}

std::string CompressionText(const Compression& done) {
  if (done.tensors == 0) return "rounded    no weights: none are large floats that would shrink\n";
  return std::format(
      "rounded    {} tensors, from {} to {}\n"
      "error      {:.3g}% of the weights' norm; at most {:.3g}%, in {}\n",
      done.tensors, ByteText(done.bytes_before), ByteText(done.bytes_after), 100 * done.error,
      100 * done.worst_error, done.worst_origin);
}

std::string SchedulesText(const Graph& graph, const Arguments& arguments) {
  ScheduleFile file;
  for (const Target* target : TargetsOf(arguments)) {
    file[std::string(target->name)] =
        ListSchedules(Rewrite(graph), CompileOptionsOf(arguments, *target));
  }
  return PrintScheduleFile(file);
}

}  // namespace

int CompileCommand(const Arguments& arguments) {
  const std::vector<const Target*> targets = BestFirst(TargetsOf(arguments));
  const std::string names =
      llvm::join(llvm::map_range(targets, [](const Target* target) { return target->name; }), ", ");
  ImportedModel imported = ImportModel(arguments.model, arguments.import);
  Graph& graph = imported.graph;
  if (arguments.import.weights) std::cout << CompressionText(imported.compression);
  const CompileOptions options = OptionsFor(arguments, targets);
  for (const Target* target : targets) {
    if (options.precision == Precision::kF32) break;
    std::cout << std::format("precision  f16, {} on {}\n",
                             target->isa.half_dot() != nullptr
                                 ? "in hardware"
                                 : "emulated with the same bits, and so slower than f32,",
                             target->name);
  }

  if (const std::string& form = arguments.emit; form != "static" && form != "shared") {
    const std::string text = form == "ir"    ? CompileToIr(std::move(graph), options)
                             : form == "asm" ? CompileToAssembly(std::move(graph), options)
                                             : SchedulesText(graph, arguments);
    const fs::path path = fs::path(arguments.output_folder) /
                          (ModelIdentifier(options.name) + "." + (form == "asm" ? "s" : form));
    WriteFiles({{path, text}});
    std::cout << std::format("target     {}\nwrote      {}\n", names, path.string());
    return kExitOk;
  }

  CompiledModel model = Compile(std::move(graph), options);
  const std::string summary =
      std::format("target     {}\ncode       {}\nweights    {}\nworkspace  {}\nstack      {}\n",
                  names, ByteText(model.code_bytes), ByteText(model.memory.weight_bytes),
                  WorkspaceText(model.memory), ByteText(model.stack_bytes));
  const std::vector<fs::path> paths =
      WriteLibrary(std::move(model), arguments.output_folder,
                   arguments.emit == "shared" ? LibraryKind::kShared : LibraryKind::kStatic);
  std::cout << summary;
  for (const fs::path& path : paths) std::cout << "wrote      " << path.string() << '\n';
  return kExitOk;
}

}  // namespace sylvite

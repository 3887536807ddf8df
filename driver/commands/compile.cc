#include <filesystem>
#include <format>
#include <iostream>

#include "driver/commands/commands.h"
#include "driver/commands/options.h"
#include "driver/commands/report.h"
#include "driver/compile.h"
#include "driver/device.h"
#include "targets/c_names.h"
#include "targets/files.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

std::string DefaultName(const fs::path& model) {
  const fs::path folder = fs::absolute(model).lexically_normal().parent_path().filename();
  return model.stem() == "model" && !folder.empty() ? folder : model.stem();
}

std::string CompileToText(Graph graph, const CompileOptions& options, const std::string& form) {
  if (form == "ir") return CompileToIr(std::move(graph), options);
  if (form == "asm") return CompileToAssembly(std::move(graph), options);
  return PrintScheduleFile(
      {{std::string(options.target->name), ListSchedules(std::move(graph), options)}});
}

}  // namespace

int CompileCommand(const Arguments& arguments) {
  const Target& target = ResolveTarget(arguments.targets[0]);
  Graph graph = ImportModel(arguments.model, arguments.import).graph;
  CompileOptions options = CompileOptionsOf(arguments, target);
  options.name = arguments.name.empty() ? DefaultName(arguments.model) : arguments.name;

  if (const std::string& form = arguments.emit; form != "static" && form != "shared") {
    const std::string text = CompileToText(std::move(graph), options, form);
    const fs::path path = fs::path(arguments.output_folder) /
                          (ModelIdentifier(options.name) + "." + (form == "asm" ? "s" : form));
    WriteFiles({{path, text}});
    std::cout << std::format("target     {}\nwrote      {}\n", target.name, path.string());
    return kExitOk;
  }

  const CompiledModel model = Compile(std::move(graph), options);
  const std::vector<fs::path> paths =
      WriteLibrary(model, arguments.output_folder,
                   arguments.emit == "shared" ? LibraryKind::kShared : LibraryKind::kStatic);
  std::cout << "target     " << target.name << '\n'
            << "code       " << ByteText(model.code_bytes) << '\n'
            << "weights    " << ByteText(model.memory.weight_bytes) << '\n'
            << "workspace  " << WorkspaceText(model.memory) << '\n'
            << "stack      " << ByteText(model.stack_bytes) << '\n';
  for (const fs::path& path : paths) std::cout << "wrote      " << path.string() << '\n';
  return kExitOk;
}

}  // namespace sylvite

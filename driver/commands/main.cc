#include <malloc.h>
#include <CLI/CLI.hpp>

#include <filesystem>
#include <iostream>

#include "driver/commands/commands.h"
#include "driver/commands/model_options.h"
#include "driver/crashes.h"
#include "driver/report/text.h"
#include "runtime/sylvite.h"
#include "support/error.h"
#include "targets/target.h"

namespace sylvite {
namespace {

int Main(int argc, char** argv) {
  CLI::App app("Compiles ONNX models to native code, ahead of time.", "sylvite");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "sylvite " SYLVITE_VERSION);
  Arguments arguments;
  int (*chosen)(const Arguments&) = nullptr;
  auto add = [&](const char* name, const char* help, int (*command)(const Arguments&)) {
    return app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
  };
  const CLI::Validator not_empty(
      [](const std::string& text) { return text.empty() ? "must not be empty" : ""; }, "");

  CLI::App* check =
      add("check", "Compare a model's results and speed with ONNX Runtime's", CheckCommand);
  CLI::App* compile = add("compile", "Write a library and its C header", CompileCommand);
  CLI::App* run = add("run", "Run a model on tensors from files", RunCommand);
  CLI::App* test = add("test", "Check models against their expected outputs", TestCommand);
  CLI::App* bench = add("bench", "Time a model, or count its work under QEMU", BenchCommand);
  CLI::App* inspect = add("inspect", "Describe a model, and what stops it", InspectCommand);
  CLI::App* tune = add("tune", "Search for faster schedules on the device", TuneCommand);
  add("targets", "List the targets", TargetsCommand);
  add("identity", "", IdentityCommand)->group("");

  for (CLI::App* command : {check, compile, run, bench, inspect, tune}) {
    command->add_option("MODEL", arguments.model, "An .onnx file")->required();
  }
  test->add_option("CASE", arguments.cases, "Folders with model.onnx and test_data_set_K")
      ->required();
  for (CLI::App* command : {check, compile, run}) {
    command
        ->add_option(
            "-o,--output", arguments.output_folder,
            command == check ? "Save the case there, for `sylvite test`" : "The folder to write to")
        ->type_name("DIR")
        ->check(not_empty)
        ->required(command == compile);
  }
  run->add_option("--seed", arguments.seed, "For random operators. Default: 0");
  check->add_option("--seed", arguments.input_seed,
                    "For the inputs, if none are given. Default: 0");
  check
      ->add_option("--tolerance", arguments.tolerance,
                   "The error to allow, as a share of an output's greatest magnitude")
      ->check(CLI::NonNegativeNumber);
  compile->add_option("--name", arguments.name, "Default: the file's stem, or its folder's name")
      ->check(not_empty);
  compile->add_option("--emit", arguments.emit, "What to write. Default: static")
      ->check(CLI::IsMember({"static", "shared", "ir", "asm", "schedules"}));
  for (CLI::App* command : {check, run, bench, tune}) {
    command->add_option("--data", arguments.data_folder, "A folder of input_K.pb")
        ->type_name("DIR")
        ->check(not_empty);
  }
  bench->add_flag("--profile", arguments.profile, "Measure each kernel too");
  tune->add_option("-o,--output", arguments.output_file, "The schedule file to write or improve")
      ->type_name("FILE")
      ->check(not_empty)
      ->required();
  tune->add_option("--budget", arguments.budget_seconds, "How long to search. Default: 120")
      ->type_name("SECONDS")
      ->check(CLI::NonNegativeNumber);
  for (CLI::App* command : {check, run, test, bench, tune}) {
    command->add_option("--on", arguments.board, "Run on a board")
        ->type_name("ssh://[USER@]HOST[:PORT]")
        ->check([](const std::string& text) {
          return text.starts_with("ssh://") ? "" : "must start with ssh://";
        });
  }
  for (CLI::App* command : {check, run}) {
    command
        ->add_option("--input", arguments.inputs,
                     "A .npy, .npz or .pb file, or for a camera a .png or .jpg. May be repeated")
        ->type_name("[NAME=]FILE")
        ->allow_extra_args(false)
        ->excludes("--data");
  }
  for (CLI::App* command : {bench, inspect})
    command->add_flag("--json", arguments.json, "Print JSON");
  const auto page = [&](const std::string& path) { arguments.html_file = path; };
  inspect->add_option_function<std::string>("--html", page, "Write a page to FILE, or print it")
      ->type_name("[FILE]")
      ->expected(0, 1)
      ->excludes("--json");
  for (CLI::App* command : {check, compile, run, test, bench, inspect, tune}) {
    AddModelOptions(*command, arguments,
                    /*many_targets=*/command != run && command != inspect && command != tune);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << PrefixLines("error: ", error.what()) << "Run with --help for the usage.\n";
    return kExitUsage;
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return kExitUsage;
  }
  if (arguments.targets.empty())
    arguments.targets = {arguments.os == "android" ? std::string(kPhoneTarget) : "host"};
  arguments.executes = !*compile && !*inspect;
  ReadFixedFiles(arguments.import);
  const int status = chosen(arguments);
  if (!std::cout.flush()) throw UserError("cannot write to standard output");
  return status;
}

int Fail(int status, std::string_view message) {
  std::cerr << PrefixLines(status == kExitInternalError ? "internal error: " : "error: ", message);
  return status;
}

}  // namespace
}  // namespace sylvite

int main(int argc, char** argv) {
  // Otherwise the memory of weights that are freed once packed would stay in the heap.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  sylvite::ReportCrashes(sylvite::kExitInternalError);
  try {
    return sylvite::Main(argc, argv);
  } catch (const sylvite::UserError& error) {
    return sylvite::Fail(sylvite::kExitUserError, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return sylvite::Fail(sylvite::kExitUserError, error.what());
  } catch (const std::bad_alloc&) {
    return sylvite::Fail(sylvite::kExitUserError, "out of memory");
  } catch (const std::exception& error) {
    return sylvite::Fail(sylvite::kExitInternalError, error.what());
  }
}

#pragma once

// The commands, each in the file of its name. They print to stdout and return the exit status.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/import.h"

namespace sylvite {

inline constexpr int kExitOk = 0;
inline constexpr int kExitUserError = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInternalError = 70;

// The parsed command line. Each command reads the part that it accepts.
struct Arguments {
  std::string model;
  std::vector<std::string> cases;
  std::vector<std::string> targets;  // Just one for `run`, `inspect` and `tune`.
  std::string os = "linux";
  int threads = 1;
  ImportOptions import;
  std::string name;
  std::string emit = "static";
  std::string output_folder;
  std::vector<std::string> inputs;
  std::string data_folder;
  bool json = false;
  uint64_t seed = 0;
  uint64_t input_seed = 0;
  std::optional<double> tolerance;
  bool profile = false;
  std::string board;
  std::string schedule_file;
  std::string output_file;
  double budget_seconds = 120;
  std::string optimize = "speed";
  std::string precision = "f32";
  std::optional<int64_t> max_workspace, max_flash;
  bool reuses_inputs = false;
  bool executes = false;                 // Whether the command runs the model.
  std::optional<std::string> html_file;  // Empty for stdout.
};

int BenchCommand(const Arguments& arguments);
int CheckCommand(const Arguments& arguments);
int CompileCommand(const Arguments& arguments);
int IdentityCommand(const Arguments& arguments);
int InspectCommand(const Arguments& arguments);
int RunCommand(const Arguments& arguments);
int TargetsCommand(const Arguments& arguments);
int TestCommand(const Arguments& arguments);
int TuneCommand(const Arguments& arguments);

}  // namespace sylvite

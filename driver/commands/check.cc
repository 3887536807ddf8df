#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>

#include "driver/commands/case_folder.h"
#include "driver/commands/commands.h"
#include "driver/commands/departure.h"
#include "driver/commands/import_for_data.h"
#include "driver/commands/onnx_runtime.h"
#include "driver/commands/options.h"
#include "driver/commands/overflow.h"
#include "driver/commands/sample_inputs.h"
#include "driver/report/text.h"
#include "ir/rewrite.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

// Where a model rounds to a few bits, a last bit's difference flips a whole step now and then.
Tolerance ChooseTolerance(const Arguments& arguments, const ImportedModel& model,
                          const Interface& interface) {
  const bool is_quantized = std::ranges::any_of(model.operator_counts, [](const auto& entry) {
    return std::ranges::any_of(
        std::array{"Quantize", "QLinear", "QGemm", "MatMulNBits"},
        [&](const char* part) { return entry.first.find(part) != std::string::npos; });
  });
  const bool has_halves =
      std::ranges::any_of(interface.signature().outputs, IsHalf, &TensorField::dtype);
  // ONNX Runtime's sigmoid, for one, is off by 1e-7 however small its result.
  return {.atol = 1e-6,
          .of_peak = arguments.tolerance.value_or(is_quantized ? 1e-1
                                                  : has_halves ? 1e-2
                                                               : 1e-4)};
}

// What --camera and --fix make of an input is computed here, and ONNX Runtime gets that.
void Feed(OnnxRuntime& peer, const Trial& trial, const Interface& interface) {
  const ImportOptions& options = trial.arguments.import;
  std::vector<std::string> computed;
  for (const auto& [name, value] : options.fixed) computed.push_back(name);
  for (size_t i = 0; i < trial.inputs.size(); ++i) {
    const Slot& slot = interface.inputs()[i];
    if (options.cameras.contains(slot.name)) {
      computed.push_back(slot.name);
    } else {
      peer.Feed(trial.inputs[i], slot);
    }
  }
  if (computed.empty()) return;
  for (const NamedValue& value : ComputeValues(trial, computed)) peer.Feed(value, {{}, value.name});
}

std::string ErrorText(const NamedValue& got, const NamedValue& want) {
  if (got.tensors.size() != 1 || want.tensors.size() != 1)
    return std::format("{} tensors", got.tensors.size());
  const Tensor& ours = got.tensors[0];
  if (ours.type() != want.tensors[0].type() || ours.dtype() == DType::kString)
    return ToString(ours.type());
  const Deviation deviation = MeasureDeviation(ours, want.tensors[0]);
  return std::format(
      "{}, error at most {:.2g} among values of up to {:.3g}, and {:.2g} of the norm",
      ToString(ours.type()), deviation.greatest, deviation.peak, deviation.of_norm);
}

std::string SpeedText(const Executable& executable, const std::vector<Tensor>& inputs,
                      const Arguments& arguments, double peer_ms, int64_t& workspace_bytes) {
  try {
    const Timing timing = executable.Time(inputs, RunOptionsOf(arguments));
    workspace_bytes = timing.workspace_bytes;
    if (timing.work)
      return std::format("{:.3f} M work under QEMU, which is not a time",
                         static_cast<double>(*timing.work) / 1e6);
    const double ms = timing.milliseconds.front();
    if (!arguments.board.empty()) return std::format("{:.3f} ms on the board", ms);
    return std::format("{:.3f} ms, {:.2f} times as fast as ONNX Runtime", ms, peer_ms / ms);
  } catch (const UserError& error) {
    return std::format("not measured: {}", error.what());
  }
}

void PrintLine(std::string_view label, const std::string& text) {
  std::cout << std::format("{:<14}{}\n", label, text) << std::flush;
}

class Checker {
 public:
  explicit Checker(Arguments arguments) : arguments_(std::move(arguments)) {
    const bool is_seeded = arguments_.inputs.empty() && arguments_.data_folder.empty();
    if (is_seeded) {
      model_ = ImportModel(arguments_.model, arguments_.import);
    } else {
      std::tie(model_, inputs_) = ImportForGivenInputs(arguments_);
    }
    interface_.emplace(model_.graph);
    if (is_seeded) inputs_ = SeededValues(*interface_, arguments_.input_seed);
    ports_ = interface_->ToPorts(inputs_);
    tolerance_ = ChooseTolerance(arguments_, model_, *interface_);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      NamedValue& input = inputs_[i];
      input.name = interface_->inputs()[i].name;
      if (!input.present && interface_->inputs()[i].is_state)
        throw UserError("input {} is state, and check needs a value for it", Quote(input.name));
      if (input.tensors.size() != 1) continue;
      PrintLine("input", Escape(input.name) + ": " + ToString(input.tensors[0].type()) +
                             (is_seeded ? ", seeded" : ""));
    }
  }

  void AskOnnxRuntime(const Target& target) {
    Feed(peer_, {arguments_, model_, target, inputs_}, *interface_);
    answer_ = peer_.Run(arguments_.model, interface_->outputs(), arguments_.import.outputs,
                        arguments_.threads);
    PrintLine("ONNX Runtime", std::format("{:.3f} ms on this machine, with version {}",
                                          answer_.milliseconds, answer_.version));
    PrintLine("tolerance", std::format("{} of an output's greatest magnitude, and {} of each value",
                                       tolerance_.of_peak, tolerance_.rtol));
  }

  bool Agrees(const Target& target) {
    std::cout << '\n';
    PrintLine("target", std::string(target.name));
    const CompiledModel compiled =
        Compile(Rewrite(model_.graph), CompileOptionsOf(arguments_, target));
    const Executable executable(compiled);
    const std::vector<NamedValue> got = interface_->FromPorts(
        RunToFirstOverflow(executable, ports_, arguments_.model, target, arguments_));
    bool agrees = true;
    for (size_t i = 0; i < got.size(); ++i) {
      const Slot& slot = interface_->outputs()[i];
      PrintLine("output", Escape(slot.name) + ": " + ErrorText(got[i], answer_.outputs[i]));
      if (const auto difference = CompareValues(got[i], answer_.outputs[i], slot, tolerance_)) {
        PrintLine("  differs", *difference);
        agrees = false;
      }
    }
    if (!agrees) PrintLine("cause", CauseText(target));
    int64_t workspace_bytes = -1;
    PrintLine("speed",
              SpeedText(executable, ports_, arguments_, answer_.milliseconds, workspace_bytes));
    PrintLine(
        "memory",
        std::format("code {}, weights {}, stack {}, workspace {}", ByteText(compiled.code_bytes),
                    ByteText(compiled.memory.weight_bytes), ByteText(compiled.stack_bytes),
                    workspace_bytes < 0 ? WorkspaceText(compiled.memory)
                                        : ByteText(workspace_bytes) + " for these inputs"));
    std::cout << (agrees ? "PASS " : "FAIL ") << Escape(arguments_.model) << " (" << target.name
              << ")\n";
    return agrees;
  }

  void Save(const fs::path& folder) const {
    SaveCase(folder, arguments_.model, peer_.case_folder(), inputs_, interface_->inputs(),
             tolerance_);
    PrintLine("wrote", folder.string());
  }

 private:
  std::string CauseText(const Target& target) {
    std::vector<std::string> names;
    for (const ImportedModel::Producer& node : model_.nodes)
      std::ranges::copy_if(node.outputs, std::back_inserter(names),
                           [](const std::string& name) { return !name.empty(); });
    try {
      return FindDeparture({arguments_, model_, target, inputs_}, peer_.InnerValues(names),
                           tolerance_)
          .value_or(
              "no node departs once each value is an output, which stops both engines from fusing "
              "nodes");
    } catch (const UserError& error) {
      return std::format("not found: {}", error.what());
    }
  }

  Arguments arguments_;
  OnnxRuntime peer_;
  ImportedModel model_;
  std::optional<Interface> interface_;
  std::vector<NamedValue> inputs_;
  std::vector<Tensor> ports_;
  Tolerance tolerance_;
  OnnxRuntime::Answer answer_;
};

}  // namespace

int CheckCommand(const Arguments& arguments) {
  const std::vector<const Target*> targets = TargetsOf(arguments);
  if (!arguments.output_folder.empty())
    RequireRoomForCase(arguments.output_folder, arguments.model);
  Checker checker(arguments);
  checker.AskOnnxRuntime(*targets[0]);
  size_t passed = 0;
  for (const Target* target : targets) passed += checker.Agrees(*target) ? 1 : 0;
  if (!arguments.output_folder.empty()) checker.Save(arguments.output_folder);
  std::cout << passed << " passed, " << targets.size() - passed << " failed\n";
  return passed == targets.size() ? kExitOk : kExitUserError;
}

}  // namespace sylvite

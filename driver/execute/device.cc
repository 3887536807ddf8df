#include "driver/execute/device.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <optional>
#include <utility>

#include "driver/execute/board.h"
#include "driver/execute/firmware.h"
#include "driver/execute/qemu.h"
#include "llvm/Support/Program.h"
#include "runtime/cpu.h"
#include "runtime/os/protocol.h"
#include "support/process.h"
#include "support/quote.h"
#include "support/runfiles.h"
#include "targets/arch/architectures.h"
#include "targets/library/cpu_needs.h"
#include "targets/library/link.h"

namespace sylvite {
namespace {

bool HasHostArchitecture(const Target& target) { return target.isa.architecture == &kX86_64; }

bool IsEmulated(const Target& target, const RunOptions& options) {
  return options.board.empty() && (!options.qemu_cpu.empty() || !RunsNatively(target));
}

// The value of each of the model's dimensions. The model itself checks their ranges, but cannot
// say what it was given.
std::vector<int64_t> BindDimensions(const Signature& signature, const std::vector<Tensor>& inputs) {
  if (inputs.size() != signature.inputs.size()) {
    throw UserError("the model takes {} inputs, but was given {}", signature.inputs.size(),
                    inputs.size());
  }
  std::vector<int64_t> values(signature.dimensions.size());
  std::vector<const TensorField*> sources(values.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorField& field = signature.inputs[i];
    const std::vector<int64_t>& extents = inputs[i].extents();
    const std::string mismatch =
        std::format("input {} must be {}, but is {}", Quote(field.name),
                    ToString(Type{field.dtype, *field.shape}), ToString(inputs[i].type()));
    if (inputs[i].dtype() != field.dtype || extents.size() != field.shape->size()) {
      throw UserError("{}", mismatch);
    }
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const Dim& declared = (*field.shape)[axis];
      if (declared.constant()) {
        if (declared != extents[axis]) throw UserError("{}", mismatch);
        continue;
      }
      const size_t index = signature.IndexOf(declared);
      const Interval range = signature.dimensions[index].symbol.range();
      if (extents[axis] < range.min || extents[axis] > range.max) {
        throw UserError("{}: {} must be in {}..{}", mismatch, ToString(declared), range.min,
                        range.max);
      }
      if (sources[index] != nullptr && values[index] != extents[axis]) {
        throw UserError("{}: input {} has made {} {}", mismatch, Quote(sources[index]->name),
                        ToString(declared), values[index]);
      }
      values[index] = extents[axis];
      sources[index] = &field;
    }
  }
  return values;
}

// The inputs as the library takes them, with those that are state gathered into the last.
std::vector<Tensor> PackState(const Signature& signature, const std::vector<Tensor>& inputs) {
  if (!signature.state) return inputs;
  std::vector<Tensor> packed;
  Tensor state(signature.state->dtype, *StaticExtents(*signature.state->shape));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorField& field = signature.inputs[i];
    if (field.is_state) {
      std::ranges::copy(inputs[i].bytes(), state.mutable_bytes().begin() + field.offset);
    } else {
      packed.push_back(inputs[i]);
    }
  }
  packed.push_back(state);
  return packed;
}

// Fills in the outputs that are state.
void UnpackState(const Signature& signature, std::string_view state, std::vector<Tensor>& outputs) {
  for (const TensorField& input : signature.inputs) {
    for (size_t i = 0; input.is_state && i < outputs.size(); ++i) {
      const TensorField& next = signature.outputs[i];
      if (!next.is_state || next.offset != input.offset) continue;
      outputs[i] = Tensor(input.dtype, *StaticExtents(*input.shape));
      state.copy(outputs[i].mutable_data<char>(), outputs[i].bytes().size(), input.offset);
    }
  }
}

std::string MakeRequest(const RunnerRequest& header, const std::vector<int64_t>& dimensions,
                        const std::vector<Tensor>& inputs) {
  std::string request;
  const auto append = [&](const auto& value) {
    request.append(reinterpret_cast<const char*>(&value), sizeof(value));
  };
  append(header);
  for (const int64_t value : dimensions) append(value);
  for (const Tensor& input : inputs) {
    append(std::ssize(input.bytes()));
    request.append(input.data<char>(), input.bytes().size());
  }
  return request;
}

class ReplyReader {
 public:
  explicit ReplyReader(std::string_view bytes) : rest_(bytes) {}

  int64_t Word() { return ToWords(Take(sizeof(int64_t))).front(); }
  std::string_view Blob() { return Take(Word()); }
  std::vector<int64_t> Words() { return ToWords(Blob()); }

  Tensor ReadTensor(DType dtype) {
    Tensor tensor(dtype, Words());
    const std::string_view bytes = Blob();
    Ensure(bytes.size() == tensor.bytes().size(), "an output's size does not fit its shape");
    std::ranges::copy(bytes, tensor.mutable_data<char>());
    return tensor;
  }

 private:
  std::string_view Take(size_t bytes) {
    Ensure(bytes <= rest_.size(), "the runner's reply is cut short");
    return std::exchange(rest_, rest_.substr(bytes)).substr(0, bytes);
  }

  static std::vector<int64_t> ToWords(std::string_view bytes) {
    std::vector<int64_t> words(bytes.size() / sizeof(int64_t));
    std::copy_n(bytes.data(), words.size() * sizeof(int64_t),
                reinterpret_cast<char*>(words.data()));
    return words;
  }

  std::string_view rest_;
};

// The result's `out` is the runner's reply.
ProcessResult RunHere(std::vector<std::string> command, std::string_view request, bool boots) {
  const TemporaryFolder files;
  const std::filesystem::path path = files.Write(kRequestFile, request);
  if (boots) {
    command.insert(command.begin(), {"env", "--chdir", path.parent_path()});
  } else {
    command.insert(command.end(), {path, files / kReplyFile});
  }
  ProcessResult result = RunProcess(command);
  if (result.status == 0) result.out = ReadFile(files / kReplyFile);
  if (result.status == kRunnerLacksResources) throw UserError("the model's process {}", result.err);
  return result;
}

}  // namespace

bool RunsNatively(const Target& target) {
  return HasHostArchitecture(target) && CpuMeets(NeedsOf(target));
}

bool CanRun(const Target& target) {
  return RunsNatively(target) || ((!target.isa.qemu_cpu.empty() || target.isa.board != nullptr) &&
                                  llvm::sys::findProgramByName(QemuName(target)));
}

const Target& ResolveTarget(std::string_view name) {
  if (const Target* row = FindTarget(name)) return *row;
  const Target* best = nullptr;
  std::string names;
  for (const Target& row : AllTargets()) {
    names += std::format(", {}", row.name);
    if (RunsNatively(row)) best = &row;
  }
  if (name != "host") throw UserError("unknown target \"{}\"; `sylvite targets` lists them", name);
  if (best == nullptr) {
    throw UserError("this CPU runs no target natively; choose from {} with --target",
                    names.substr(2));
  }
  return *best;
}

RunFailed::RunFailed(sylvite_status status, std::string node, const std::string& message)
    : UserError("{}{}{} ({})", node, node.empty() ? "" : ": ", message,
                sylvite_status_name(status)),
      status(status),
      node(std::move(node)) {}

struct Executable::Reply {
  std::vector<Tensor> outputs;
  Timing timing;
};

Executable::Executable(const CompiledModel& model)
    : signature_(model.signature), target_(model.target), steps_(std::ssize(model.steps)) {
  const std::string_view arch = target_->isa.architecture->name;
  const auto libc = [&](const char* file) {
    return FindRunfile(std::format("runtime/os/libc_{}/{}", arch, file));
  };
  const auto alias = [&](const char* generic, const char* suffix) {
    return std::format("--defsym={}={}{}", generic, signature_.name, suffix);
  };
  const TemporaryFolder scratch;
  std::vector<std::string> arguments = {"-static", alias("kSylviteModel", "_model"),
                                        FindRunfile(std::format("runtime/os/runner_{}.a", arch)),
                                        scratch.Write("model.a", model.archive)};
  if (target_->isa.board != nullptr) {
    std::ranges::copy(FirmwareLinkerArguments(*target_, scratch), std::back_inserter(arguments));
  } else {
    arguments.insert(arguments.begin(), {alias("SylvitePoolStart", "_pool_start"),
                                         alias("SylvitePoolStop", "_pool_stop"), libc("crt1.o"),
                                         libc("crti.o"), libc("crtbeginT.o")});
    arguments.insert(arguments.end(), {libc("libc.a"), libc("libgcc.a"), libc("libgcc_eh.a"),
                                       libc("crtend.o"), libc("crtn.o")});
  }
  // A static glibc must lie in the low 2 GB, and so must `_end`. It uses the rest of the page that
  // `_end` is in, so the start of one is a safe stand-in.
  if (HasHostArchitecture(*target_) && model.archive.size() > 2'000'000'000) {
    arguments.insert(arguments.end(), {"-zlrodata-after-bss", "--defsym=_end=0x200000"});
  }
  std::ranges::copy(target_->isa.architecture->linker_flags, std::back_inserter(arguments));
  RunLinker(folder_ / "runner", arguments);
}

Executable::Reply Executable::Start(const std::vector<Tensor>& inputs, const RunOptions& options,
                                    double seconds) const {
  const bool emulated = IsEmulated(*target_, options);
  const bool counts_work = emulated && seconds >= 0;
  RunnerRequest header = {
      options.threads, Placement::kPlain,  static_cast<int64_t>(seconds * 1e9), options.seed,
      steps_,          counts_work ? 1 : 0};
  if (seconds < 0) {
    header.placement =
        options.guard == Guard::kHigh ? Placement::kBelowGuard : Placement::kAboveGuard;
  }
  const std::vector<int64_t> dimensions = BindDimensions(signature_, inputs);
  const std::string request = MakeRequest(header, dimensions, PackState(signature_, inputs));
  const std::string runner = folder_ / "runner";
  const std::vector<std::string> command =
      emulated ? QemuCommand(*target_, options, runner, counts_work) : std::vector{runner};
  const ProcessResult result = options.board.empty()
                                   ? RunHere(command, request, target_->isa.board != nullptr)
                                   : RunOnBoard(options.board, *target_, ReadFile(runner), request);
  if (result.status != 0 && counts_work) RequirePlugins(*target_, result.err);
  if (result.status != 0) {
    throw InternalError("the compiled model crashed, with status {}: {}", result.status,
                        result.err);
  }

  ReplyReader reader(result.out);
  Reply reply;
  const auto status = static_cast<sylvite_status>(reader.Word());
  reply.timing.workspace_bytes = reader.Word();
  const std::string node(reader.Blob());
  const std::string message(reader.Blob());
  if (status == SYLVITE_BAD_CPU && !options.board.empty())
    throw WrongCpu(options.board, *target_, message);
  if (status != SYLVITE_OK) throw RunFailed(status, node, message);

  for (const TensorField& field : signature_.outputs) {
    reply.outputs.push_back(field.is_state ? Tensor() : reader.ReadTensor(field.dtype));
  }
  if (signature_.state) UnpackState(signature_, reader.Blob(), reply.outputs);
  for (const int64_t cost : reader.Words()) {
    if (counts_work) {
      reply.timing.work = cost;
    } else {
      reply.timing.milliseconds.push_back(static_cast<double>(cost) / 1e6);
    }
  }
  std::ranges::sort(reply.timing.milliseconds);
  reply.timing.steps.resize(steps_);
  reader.Blob().copy(reinterpret_cast<char*>(reply.timing.steps.data()), steps_ * sizeof(StepCost));
  return reply;
}

std::vector<Tensor> Executable::Run(const std::vector<Tensor>& inputs,
                                    const RunOptions& options) const {
  return Start(inputs, options, /*seconds=*/-1).outputs;
}

Timing Executable::Time(const std::vector<Tensor>& inputs, const RunOptions& options,
                        double seconds) const {
  return Start(inputs, options, std::max(seconds, 0.0)).timing;
}

}  // namespace sylvite

#include "driver/device.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <optional>
#include <utility>

#include "driver/runfiles.h"
#include "llvm/Support/Program.h"
#include "runtime/os/protocol.h"
#include "targets/cpu_needs.h"
#include "targets/link.h"

namespace sylvite {
namespace {

constexpr Arch kHostArch = Arch::kX86_64;

std::string QemuName(const Target& target) { return std::format("qemu-{}", ArchName(target.arch)); }

// What goes before a program's own command line.
std::vector<std::string> Launcher(const Target& target, const std::string& qemu_cpu) {
  if (qemu_cpu.empty() && RunsNatively(target)) return {};
  const std::string cpu = qemu_cpu.empty() ? std::string(target.qemu_cpu) : qemu_cpu;
  if (cpu.empty()) {
    throw UserError("this machine cannot run {} code, and QEMU cannot emulate it", target.name);
  }
  const auto qemu = llvm::sys::findProgramByName(QemuName(target));
  if (!qemu) throw UserError("running {} code needs {} on the PATH", target.name, QemuName(target));
  return {*qemu, "-cpu", cpu};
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
        std::format("input \"{}\" must be {}, but is {}", field.name,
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
        throw UserError("{}: input \"{}\" has made {} {}", mismatch, sources[index]->name,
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

void Execute(const std::vector<std::string>& command, const std::string& log) {
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string reason;
  bool not_started = false;
  const int status =
      llvm::sys::ExecuteAndWait(command.front(), arguments, std::nullopt,
                                {llvm::StringRef(""), llvm::StringRef(log), llvm::StringRef(log)},
                                0, 0, &reason, &not_started);
  if (status == 0) return;
  if (not_started) throw UserError("cannot start {}: {}", command.front(), reason);
  if (status == kRunnerLacksResources) throw UserError("the model's process {}", ReadFile(log));
  throw InternalError("the compiled model crashed: {}\n{}",
                      status < 0 ? reason : std::format("exit status {}", status), ReadFile(log));
}

}  // namespace

bool RunsNatively(const Target& target) {
  return target.arch == kHostArch && CpuMeets(NeedsOf(target));
}

bool CanRun(const Target& target) {
  return RunsNatively(target) ||
         (!target.qemu_cpu.empty() && llvm::sys::findProgramByName(QemuName(target)));
}

const Target& ResolveTarget(std::string_view name) {
  if (const Target* row = FindTarget(name)) return *row;
  const Target* best = nullptr;
  std::string names;
  for (const Target& row : AllTargets()) {
    names += std::format(", {}", row.name);
    // An architecture's rows go from the least demanding to the most.
    if (RunsNatively(row)) best = &row;
  }
  if (name != "host") throw UserError("unknown target \"{}\"; the targets are host{}", name, names);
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
  const std::string_view arch = ArchName(target_->arch);
  const auto libc = [&](const char* file) {
    return FindRunfile(std::format("runtime/os/libc_{}/{}", arch, file));
  };
  const auto alias = [&](const char* generic, const char* suffix) {
    return std::format("--defsym={}={}{}", generic, signature_.name, suffix);
  };
  const TemporaryFolder scratch;
  std::vector<std::string> arguments = {"-static",
                                        "-o",
                                        folder_ / "runner",
                                        alias("kSylviteModel", "_model"),
                                        alias("SylvitePoolStart", "_pool_start"),
                                        alias("SylvitePoolStop", "_pool_stop"),
                                        libc("crt1.o"),
                                        libc("crti.o"),
                                        libc("crtbeginT.o"),
                                        FindRunfile(std::format("runtime/os/runner_{}.a", arch)),
                                        scratch.Write("model.a", model.archive),
                                        libc("libc.a"),
                                        libc("libgcc.a"),
                                        libc("libgcc_eh.a"),
                                        libc("crtend.o"),
                                        libc("crtn.o")};
  // A static glibc must lie in the low 2 GB, and so must `_end`. It uses the rest of the page that
  // `_end` is in, so the start of one is a safe stand-in.
  if (target_->arch == Arch::kX86_64 && model.archive.size() > 2'000'000'000) {
    arguments.insert(arguments.end(), {"-zlrodata-after-bss", "--defsym=_end=0x200000"});
  }
  RunLinker(arguments);
}

Executable::Reply Executable::Start(const std::vector<Tensor>& inputs, const RunOptions& options,
                                    double seconds) const {
  RunnerRequest header = {options.threads, Placement::kPlain, static_cast<int64_t>(seconds * 1e9),
                          options.seed, steps_};
  if (seconds < 0) {
    header.placement =
        options.guard == Guard::kHigh ? Placement::kBelowGuard : Placement::kAboveGuard;
  }
  const std::vector<int64_t> dimensions = BindDimensions(signature_, inputs);
  const std::string request = MakeRequest(header, dimensions, PackState(signature_, inputs));
  const TemporaryFolder files;
  std::vector<std::string> command = Launcher(*target_, options.qemu_cpu);
  command.insert(command.end(),
                 {folder_ / "runner", files.Write("request", request), files / "reply"});
  Execute(command, files / "log");

  const std::string bytes = ReadFile(files / "reply");
  ReplyReader reader(bytes);
  Reply reply;
  const auto status = static_cast<sylvite_status>(reader.Word());
  reply.timing.workspace_bytes = reader.Word();
  const std::string node(reader.Blob());
  const std::string message(reader.Blob());
  if (status != SYLVITE_OK) throw RunFailed(status, node, message);

  for (const TensorField& field : signature_.outputs) {
    reply.outputs.push_back(field.is_state ? Tensor() : reader.ReadTensor(field.dtype));
  }
  if (signature_.state) UnpackState(signature_, reader.Blob(), reply.outputs);
  for (const int64_t nanoseconds : reader.Words()) {
    reply.timing.milliseconds.push_back(static_cast<double>(nanoseconds) / 1e6);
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

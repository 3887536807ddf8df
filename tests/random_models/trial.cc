// trial MODEL DATA_SET OUTPUT_FOLDER WAY
// Writes a model's outputs. WAY is "plain" for the evaluator, with no fusion and no schedule;
// "passes:TARGET" for the evaluator after all passes; or a target to compile for. Compiled code
// then also gets stray inputs, on which it must refuse or agree with the evaluator.

#include <pmmintrin.h>

#include <array>
#include <cmath>
#include <iostream>
#include <random>

#include "driver/compile.h"
#include "driver/data/tensor_files.h"
#include "driver/data/values.h"
#include "driver/execute/device.h"
#include "frontend/import.h"
#include "ir/evaluate.h"
#include "ir/passes/passes.h"
#include "ir/rewrite.h"
#include "llvm/ADT/ScopeExit.h"
#include "support/error.h"
#include "tests/bits/first_difference.h"

namespace sylvite {
namespace {

using Tensors = std::vector<Tensor>;

constexpr int kStrayRuns = 3;
constexpr std::string_view kPasses = "passes:";

// A size is small, or too large to be one: those between would only take long.
Tensor Stray(const Tensor& tensor, bool may_be_huge, std::mt19937& random) {
  static constexpr auto kIntegers = std::to_array<int64_t>(
      {0, -1, 1, 2, -7, 40, INT64_MIN, INT64_MAX, int64_t{1} << 32, INT32_MIN});
  static constexpr auto kFloats = std::to_array<double>({0, -1, 3, NAN, INFINITY, -INFINITY, 1e30});
  const size_t choices = may_be_huge ? kIntegers.size() : 6;
  Tensor stray(tensor.dtype(), tensor.extents());
  std::ranges::copy(tensor.bytes(), stray.mutable_bytes().begin());
  for (int i = 0; i < 2 && stray.count() > 0; ++i) {
    const Tensor element =
        IsFloat(stray.dtype())
            ? Tensor::FromDoubles(stray.dtype(), {}, {kFloats[random() % kFloats.size()]})
            : Tensor::FromInts(stray.dtype(), {}, {kIntegers[random() % choices]});
    const auto place = static_cast<ptrdiff_t>(random() % stray.count() * element.bytes().size());
    std::ranges::copy(element.bytes(), stray.mutable_bytes().begin() + place);
  }
  return stray;
}

// The evaluator's results when this CPU, too, takes denormals for zeros.
Tensors EvaluateFlushing(const Graph& graph, const Tensors& inputs) {
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  const auto restore = llvm::make_scope_exit([&] { _mm_setcsr(mode); });
  return Evaluate(graph, inputs);
}

// On a target that flushes denormals, an element may have the bits that flushing gives. This puts
// the exact element in the place of each such one.
void UndoFlushing(Tensors& got, const Graph& graph, const Tensors& inputs) {
  const Tensors exact = Evaluate(graph, inputs), flushed = EvaluateFlushing(graph, inputs);
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i].type() != exact[i].type() || got[i].type() != flushed[i].type()) continue;
    Tensor restored(got[i].dtype(), got[i].extents());
    for (int64_t at = 0; at < restored.count(); ++at) {
      const auto element = [&](const Tensors& tensors) { return tensors[i].Strided({}, {}, at); };
      const Tensor kept = element(SameBits(element(got), element(flushed)) ? exact : got);
      std::ranges::copy(kept.bytes(),
                        restored.mutable_bytes().begin() + at * ByteSize(kept.dtype()));
    }
    got[i] = restored;
  }
}

void TryStrayInputs(const Executable& executable, const Target& target, const Graph& plain,
                    const Tensors& inputs, bool has_loop) {
  std::mt19937 random(inputs.size());
  for (int run = 0; run < kStrayRuns && !inputs.empty(); ++run) {
    Tensors stray = inputs;
    for (Tensor& input : stray) {
      // Long tensors are mostly data, and short ones shapes, indices and lengths.
      if (random() % (input.count() > 16 ? 4 : 2) == 0) input = Stray(input, !has_loop, random);
    }
    Tensors got;
    try {
      got = executable.Run(stray, {.guard = run % 2 == 0 ? Guard::kLow : Guard::kHigh});
    } catch (const UserError&) {
      continue;
    }
    const Tensors want = Evaluate(plain, stray);
    if (target.isa.flushes_denormals) UndoFlushing(got, plain, stray);
    for (size_t i = 0; i < want.size(); ++i) {
      if (SameBits(got[i], want[i])) continue;
      throw InternalError("it differs from the evaluator on stray inputs: output {}: {}", i,
                          FirstDifference(got[i], want[i]));
    }
  }
}

void Try(const char* path, const char* data_set, const char* folder, std::string_view way) {
  ImportedModel model = ImportModel(path);
  const Interface interface(model.graph);
  const Tensors inputs = interface.ToPorts(ReadDataSet(data_set, "input", interface.inputs()));
  Tensors outputs;
  if (way == "plain") {
    outputs = Evaluate(SettleRounding(std::move(model.graph)), inputs);
  } else if (way.starts_with(kPasses)) {
    const Target& target = ResolveTarget(way.substr(kPasses.size()));
    outputs = Evaluate(RunPasses(std::move(model.graph), PassOptionsFor(target)), inputs);
  } else {
    const Target& target = ResolveTarget(way);
    const Executable executable(Compile(Rewrite(model.graph), {.target = &target}));
    const size_t most_threads = target.isa.architecture->is_microcontroller ? 1 : 3;
    outputs =
        executable.Run(inputs, {.threads = static_cast<int>(1 + inputs.size() % most_threads)});
    const Graph plain = SettleRounding(std::move(model.graph));
    if (target.isa.flushes_denormals) UndoFlushing(outputs, plain, inputs);
    TryStrayInputs(executable, target, plain, inputs, model.operator_counts.contains("Loop"));
  }
  WriteOutputs(interface.FromPorts(outputs), interface.outputs(), folder, OutputFormat::kDataSet);
}

}  // namespace
}  // namespace sylvite

int main(int argc, char** argv) {
  try {
    sylvite::Ensure(argc == 5, "it takes four arguments");
    sylvite::Try(argv[1], argv[2], argv[3], argv[4]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return dynamic_cast<const std::runtime_error*>(&error) != nullptr ? 1 : 70;
  }
}

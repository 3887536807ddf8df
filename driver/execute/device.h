#pragma once

// The one way to execute a model: link its library to the runner, and start that on this machine,
// under QEMU or on a board.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/compiled_model.h"
#include "ir/tensor.h"
#include "runtime/os/protocol.h"
#include "runtime/sylvite.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/target.h"

namespace sylvite {

// A row's name, or "host" for the best row that this machine runs. Throws UserError.
const Target& ResolveTarget(std::string_view name);

bool RunsNatively(const Target& target);
// Natively or under QEMU.
bool CanRun(const Target& target);

// Which end of each input, output and workspace touches a page that cannot be accessed.
enum class Guard : uint8_t { kHigh, kLow };

struct RunOptions {
  int threads = 1;
  Guard guard = Guard::kHigh;
  std::string qemu_cpu;  // If not empty, runs under QEMU with this -cpu, whatever the target.
  uint64_t seed = 0;     // For random operators.
  std::string board;     // If not empty, runs there: see board.h.
};

// The model returned a status other than OK.
class RunFailed : public UserError {
 public:
  RunFailed(sylvite_status status, std::string node, const std::string& message);

  sylvite_status status;
  std::string node;  // Empty if no node or port is at fault.
};

struct Timing {
  std::vector<double> milliseconds;  // Of whole calls, shortest first.
  std::optional<int64_t> work;       // Of one call under QEMU, in their place.
  int64_t workspace_bytes = 0;
  std::vector<StepCost> steps;  // One for each of the model's, in nanoseconds or work.
};

class Executable {
 public:
  explicit Executable(const CompiledModel& model);

  // Throws UserError if the inputs' types or shapes are not the model's. There is a tensor for
  // each port: those that are state go through the state struct.
  std::vector<Tensor> Run(const std::vector<Tensor>& inputs, const RunOptions& options = {}) const;

  // Warms up, then calls the model for about `seconds`, and at least five times. Under QEMU,
  // counts the work of one call.
  Timing Time(const std::vector<Tensor>& inputs, const RunOptions& options = {},
              double seconds = 1) const;

 private:
  struct Reply;
  // With negative `seconds`, makes one call between guard pages.
  Reply Start(const std::vector<Tensor>& inputs, const RunOptions& options, double seconds) const;

  Signature signature_;
  const Target* target_;
  int64_t steps_;
  TemporaryFolder folder_;
};

}  // namespace sylvite

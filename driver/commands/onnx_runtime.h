#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/data/values.h"
#include "support/files.h"

namespace sylvite {

// Runs a model in ONNX Runtime, by way of python/sylvite/_onnx_runtime.py. Throws UserError.
class OnnxRuntime {
 public:
  OnnxRuntime();

  // Adds a value for one of the model's inputs.
  void Feed(const NamedValue& value, const Slot& slot);

  struct Answer {
    std::string version;
    double milliseconds;  // Of the fastest call.
    std::vector<NamedValue> outputs;
  };
  // `selections` are those of --outputs, which may take parts of the slots' values.
  Answer Run(const std::string& model, const std::vector<Slot>& outputs,
             const std::vector<std::string>& selections, int threads);

  // After Run: those of the named values that are tensors.
  std::map<std::string, Tensor> InnerValues(const std::vector<std::string>& names);

  // It holds the model, the outputs and any inner values, as a case for `sylvite test` does.
  std::filesystem::path case_folder() const { return folder_ / "case"; }

 private:
  std::string python_;
  TemporaryFolder folder_;
  std::vector<std::string> fed_;
};

}  // namespace sylvite

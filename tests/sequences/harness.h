#pragma once

#include <string>
#include <vector>

#include "driver/data/values.h"
#include "driver/execute/device.h"
#include "frontend/import.h"

namespace sylvite {

// Tensors are written as in "float[2] {1,2}".
NamedValue One(const std::string& tensor);
NamedValue Many(const std::vector<std::string>& tensors);
NamedValue Int(int64_t value);
NamedValue Bool(bool value);
NamedValue None();

// A graph in ONNX's text syntax, compiled for the host.
class TestModel {
 public:
  explicit TestModel(const std::string& graph, const ImportOptions& options = {});

  // The outputs, as in "[2]{1,2}; <[1]{3} []{4}>; none", or the status and the node of a failure.
  // Throws InternalError unless the evaluator agrees, as do both placements of the guard pages.
  std::string operator()(const std::vector<NamedValue>& inputs) const;
  std::string OnPorts(const std::vector<Tensor>& inputs) const;

 private:
  std::string Show(const std::vector<Tensor>& outputs) const;

  Graph graph_;
  Interface interface_;
  Executable executable_;
};

// The graph's first fault, or nothing.
std::string FaultOf(const std::string& graph, const ImportOptions& options = {});

}  // namespace sylvite

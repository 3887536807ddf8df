#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "frontend/ports/camera.h"
#include "ir/dim.h"
#include "ir/passes/compress_weights.h"
#include "ir/tensor.h"

namespace sylvite {

struct ImportOptions {
  // A tensor, or its elements as text, with commas between.
  using Fixed = std::variant<std::string, Tensor>;

  // One extent of --shape: a range, or for an output the name of an input's dimension.
  struct Extent {
    int64_t min = 0, max = kMaxDim;
    std::string name;
    Interval range() const { return {min, max}; }
  };

  // --dim: the range of a named dimension. One without a name is called INPUT[AXIS].
  std::map<std::string, Interval> dims;
  // --shape: each extent of an input, or of an output.
  std::map<std::string, std::vector<Extent>> shapes;
  // --fix: inputs that are constants.
  std::map<std::string, Fixed> fixed;
  // --free: inputs that have a default, and are to be given all the same.
  std::set<std::string> freed;
  // --camera: image inputs that take a frame of bytes.
  std::map<std::string, Camera> cameras;
  // --outputs: the values to compute, if not the model's own outputs. Each may end in a subscript.
  std::vector<std::string> outputs;
  // --max-trips: a bound on loops that have no limit of their own.
  std::optional<int64_t> max_trips;
  // --state: for an input, the output that gives its value in the next call.
  std::map<std::string, std::string> states;
  // --weights: what to round float weights to.
  std::optional<WeightFormat> weights;
  // --part: names whose axes need not be equal. Each such axis is a dimension of its own.
  std::set<std::string> parted;
};

// For each name that several axes of the inputs have in the file: those inputs and axes.
using SharedNames = std::map<std::string, std::vector<std::pair<std::string, size_t>>>;

}  // namespace sylvite

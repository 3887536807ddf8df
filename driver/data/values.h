#pragma once

// Converts between a model's values as users know them and the plain tensors of its ports.

#include <string>
#include <vector>

#include "frontend/file/tensor_file.h"
#include "ir/graph.h"
#include "targets/library/signature.h"

namespace sylvite {

// One of the model's inputs or outputs, which may be several ports.
struct Slot : Container {
  std::string name;
  bool is_state = false;
};

class Interface {
 public:
  explicit Interface(const Graph& graph);

  const std::vector<Slot>& inputs() const { return inputs_; }
  const std::vector<Slot>& outputs() const { return outputs_; }

  const Signature& signature() const { return signature_; }

  // Takes a value for each input. State that is not `present` is zeros. Throws UserError.
  std::vector<Tensor> ToPorts(const std::vector<NamedValue>& values) const;
  // Takes a tensor for each output port.
  std::vector<NamedValue> FromPorts(const std::vector<Tensor>& tensors) const;

 private:
  Signature signature_;
  std::vector<Slot> inputs_, outputs_;
};

// A sequence's two tensors, as runtime/sylvite.h lays them out, and the reverse.
std::vector<Tensor> PackSequence(DType dtype, const std::vector<Tensor>& tensors);
std::vector<Tensor> UnpackSequence(const Tensor& elements, const Tensor& layout);

}  // namespace sylvite

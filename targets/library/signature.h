#pragma once

// A model's C interface. The header, the entry function and NAME_model are all made from this.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// A member of the inputs or outputs struct.
struct Field {
  std::string name;  // The model's own.
  std::string identifier;
  int64_t offset = 0;
};

struct TensorField : Field {
  DType dtype = DType::kF32;
  int rank = 0;
  std::optional<Shape> shape;  // With a shape it is a pointer, and without a sylvite_tensor.
  Port::Role role = Port::Role::kTensor;
  // Then it is no member of these structs. It is read from the state struct at `offset`, or copied
  // there at the end of the call.
  bool is_state = false;
  enum class OfMap : uint8_t { kNo, kKeys, kValues };
  OfMap of_map = OfMap::kNo;
  decltype(Port::labels) labels;
  std::vector<Dim> late_shape;  // See Port. With it, `rank` is the highest.
  std::optional<Port::Growth> growth;
};

struct DimensionField : Field {
  Dim symbol;
};

struct Signature {
  std::string name;  // The prefix of all that the library exports.
  std::vector<TensorField> inputs;
  std::vector<DimensionField> dimensions;  // They follow the inputs, in order of first use.
  // The last member of the inputs, if any is state: a vector with the struct's size and alignment.
  std::optional<TensorField> state;
  std::vector<TensorField> outputs;
  int64_t inputs_bytes = 0;
  int64_t outputs_bytes = 0;
  bool reuses_inputs = false;  // Whether a call may write over its input tensors.

  // The first of the inputs whose length this field is, or null.
  const TensorField* GrowsBy(const TensorField& length) const;
  // Where `symbol` is among the dimensions.
  size_t IndexOf(const Dim& symbol) const;
};

// Only the members of the state struct get their offsets here, since those suit every target.
Signature MakeSignature(const Graph& graph, const std::string& name);

// What the target's C compiler makes of the types of the structs' members.
struct FieldSizes {
  int64_t pointer_bytes, tensor_bytes, int64_alignment;
};

// The signature with the offsets and sizes of its inputs and outputs structs.
Signature LayOut(Signature signature, const FieldSizes& sizes);

}  // namespace sylvite

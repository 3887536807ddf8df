#pragma once

#include "frontend/file/model.h"
#include "frontend/node_context.h"
#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// Between a value's strings and their text, which is what passes through control flow. Other values
// stay as they are.
void ExposeText(Builder& b, OnnxValue& value);
void HideText(Builder& b, OnnxValue& value);

// Takes strings through one node, whose importer need know nothing of them. It leaves all other
// values as they are.
//
// Most operators only move strings: their inputs get one table, which their outputs share. If, Loop
// and Scan see the text itself, as a string tensor with an axis for the width, so that no table
// grows from trip to trip.
class StringFlow {
 public:
  // Throws UserError if the node would do arithmetic on strings.
  StringFlow(const ModelNode& node, const OnnxValues& inputs);

  // The importer to use in place of the operator's own, if that would misread strings.
  const Importer* substitute() const { return substitute_; }

  OnnxValues ToImporter(Builder& b, OnnxValues inputs);
  OnnxValues FromImporter(Builder& b, OnnxValues outputs) const;
  // For the outputs of a subgraph. Its arguments come FromImporter.
  OnnxValues FromSubgraph(Builder& b, OnnxValues outputs) const;

 private:
  const ModelNode& node_;
  const Importer* substitute_;
  const bool sees_text_;
  const Value* table_ = nullptr;
};

}  // namespace sylvite

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/file/model.h"
#include "frontend/ports/options.h"
#include "ir/dim.h"

namespace sylvite {

// The shapes of a model's inputs and outputs, as the file and the options declare them.
class DeclaredShapes {
 public:
  // Throws UserError if an option names nothing, or contradicts the file or another option.
  DeclaredShapes(const ModelGraph& graph, const ImportOptions& options);

  // Of a sequence or a map among the inputs: how many entries it has, and a sequence's elements.
  Dim LengthOf(const std::string& name) const { return SymbolOf(name + ".length"); }
  Dim CountOf(const std::string& name) const { return SymbolOf(name + ".count"); }
  // Of an input of strings: the bytes that each has room for.
  Dim WidthOf(const std::string& name) const { return SymbolOf(name + ".width"); }
  // Of a camera's frame: its "height", "width" or "pitch", and for NV12 "uv_height" or "uv_pitch".
  Dim OfFrame(const std::string& name, const char* part) const {
    return SymbolOf(name + "." + part);
  }

  // Nothing if even the rank is unknown. A sequence's is that of its tensors.
  std::optional<Shape> OfInput(const std::string& name) const;
  // Nothing unless each extent is a number or a dimension of an input. `computed` tells which axis
  // a parted name stands for.
  std::optional<Shape> OfOutput(const Declaration& output, const Shape& computed) const;
  // What --shape says of an output: for each axis its range, and its extent if that is named or
  // fixed.
  struct Asserted {
    Interval range;
    std::optional<Dim> extent;
  };
  std::optional<std::vector<Asserted>> AssertedOf(const Declaration& output) const;

 private:
  using Extents = std::vector<Declaration::Extent>;

  Dim SymbolOf(const std::string& name) const { return Dim::Symbol(name, ranges_.at(name)); }
  void ApplyShapeOption(const std::string& input, const std::vector<ImportOptions::Extent>& given);
  void AddFrameDimensions(const std::string& input, const Camera& camera);
  void NameAxes(const Declaration& input, const std::set<std::string>& parted);
  std::optional<Dim> GivenDimension(const std::string& name) const;
  void Narrow(const std::string& dimension, Interval range, const std::string& option);
  std::optional<Shape> Resolve(const std::optional<Extents>& extents) const;

  std::map<std::string, std::optional<Extents>> inputs_;  // Each extent has a number or a name.
  std::map<std::string, Interval> ranges_;
  // For each parted name, the dimensions that its axes have become.
  std::map<std::string, std::vector<std::string>> parts_;
  std::map<std::string, std::vector<ImportOptions::Extent>> output_options_;
  std::set<std::string> given_;  // The dimensions that have one value in a call.
};

// Exporters give such a name to any unknown extent, without meaning that those are equal.
bool IsAnonymous(const std::string& name);

SharedNames FindSharedNames(const std::vector<Declaration>& inputs);

// As in "f32[n,3]", with "?" for what the file leaves open.
std::string ToString(const Declaration& declaration);

}  // namespace sylvite

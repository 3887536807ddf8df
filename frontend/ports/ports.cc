#include "frontend/ports/ports.h"

#include <algorithm>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

std::string ListKeys(const auto& map) {
  return CommaList(map, [](const auto& entry) { return Quote(entry.first); });
}

std::string ToString(Interval range) {
  return range.min == range.max ? std::to_string(range.min)
                                : std::format("{}..{}", range.min, range.max);
}

// Those of --part, and those to whose axes --shape gives different ranges.
std::set<std::string> PartedNames(const std::vector<Declaration>& inputs,
                                  const ImportOptions& options) {
  const auto shared = FindSharedNames(inputs);
  std::set<std::string> parted = options.parted;
  for (const auto& [name, axes] : shared) {
    std::optional<Interval> earlier;
    for (const auto& [input, axis] : axes) {
      const auto given = options.shapes.find(input);
      if (given == options.shapes.end() || axis >= given->second.size()) continue;
      if (earlier && earlier != given->second[axis].range()) parted.insert(name);
      earlier = given->second[axis].range();
    }
  }
  return parted;
}

}  // namespace

bool IsAnonymous(const std::string& name) { return name == "None" || name == "*" || name == "unk"; }

SharedNames FindSharedNames(const std::vector<Declaration>& inputs) {
  SharedNames shared;
  for (const Declaration& input : inputs) {
    if (!input.shape || input.kind.is_sequence) continue;
    for (size_t axis = 0; axis < input.shape->size(); ++axis) {
      const auto* name = std::get_if<std::string>(&(*input.shape)[axis]);
      if (name != nullptr && !IsAnonymous(*name)) shared[*name].emplace_back(input.name, axis);
    }
  }
  std::erase_if(shared, [](const auto& entry) { return entry.second.size() < 2; });
  return shared;
}

void DeclaredShapes::NameAxes(const Declaration& input, const std::set<std::string>& parted) {
  std::optional<Extents>& extents = inputs_.at(input.name);
  for (size_t axis = 0; extents && axis < extents->size(); ++axis) {
    Declaration::Extent& extent = (*extents)[axis];
    if (std::holds_alternative<int64_t>(extent)) continue;
    const std::string own = std::format("{}[{}]", input.name, axis);
    const auto* name = std::get_if<std::string>(&extent);
    const bool parts = name != nullptr && (IsAnonymous(*name) || parted.contains(*name));
    if (parts) parts_[*name].push_back(own);
    if (parts || name == nullptr) extent = own;
    ranges_[std::get<std::string>(extent)] = {0, kMaxDim};
    if (!input.kind.is_sequence) given_.insert(std::get<std::string>(extent));
  }
}

void DeclaredShapes::AddFrameDimensions(const std::string& input, const Camera& camera) {
  if (!inputs_.contains(input)) {
    throw UserError("--camera: there is no input {}; the model's inputs are: {}", Quote(input),
                    ListKeys(inputs_));
  }
  ranges_[input + ".height"] = ranges_[input + ".width"] = {1, kMostFrameSide};
  ranges_[input + ".pitch"] = {1, kMostFramePitch};
  if (camera.format == Camera::Format::kNv12) {
    ranges_[input + ".uv_height"] = {1, kMostFrameSide};
    ranges_[input + ".uv_pitch"] = {1, kMostFramePitch};
  }
  // A frame is a batch of one.
  const std::optional<Extents>& extents = inputs_.at(input);
  if (!extents || extents->size() != 4) return;
  if (const auto* batch = std::get_if<std::string>(&extents->front()))
    Narrow(*batch, {1, 1}, "--camera");
}

DeclaredShapes::DeclaredShapes(const ModelGraph& graph, const ImportOptions& options) {
  const std::set<std::string> parted = PartedNames(graph.inputs, options);
  for (const Declaration& input : graph.inputs) {
    std::optional<Extents>& extents = inputs_[input.name] = input.shape;
    if (auto given = options.shapes.find(input.name); !extents && given != options.shapes.end()) {
      extents.emplace(given->second.size());
    }
    NameAxes(input, parted);
    if (input.kind.is_sequence) {
      for (const char* part : {".length", ".count"}) ranges_[input.name + part] = {0, kMaxDim};
    }
    if (input.kind.is_map) ranges_[input.name + ".length"] = {0, kMaxDim};
    if (input.dtype == DType::kString || input.key_type == DType::kString) {
      ranges_[input.name + ".width"] = {1, kMaxDim};
    }
  }
  for (const auto& [name, camera] : options.cameras) AddFrameDimensions(name, camera);
  for (const auto& [name, range] : options.dims) {
    if (!ranges_.contains(name) && !parts_.contains(name)) {
      throw UserError("--dim: no input has a dimension {}; the model's dynamic dimensions are: {}",
                      Quote(name), ListKeys(ranges_));
    }
    for (const std::string& dimension :
         parts_.contains(name) ? parts_.at(name) : std::vector{name}) {
      Narrow(dimension, range, "--dim");
    }
  }
  for (const auto& [name, given] : options.shapes) {
    if (inputs_.contains(name)) {
      ApplyShapeOption(name, given);
    } else if (std::ranges::count(graph.outputs, name, &Declaration::name) != 0) {
      output_options_[name] = given;
    } else {
      throw UserError(
          "--shape: there is no input or output {}; the model's inputs are: {}, and its outputs: "
          "{}",
          Quote(name), ListKeys(inputs_), ListNames(graph.outputs));
    }
  }
}

void DeclaredShapes::ApplyShapeOption(const std::string& input,
                                      const std::vector<ImportOptions::Extent>& given) {
  std::vector<Interval> ranges;
  for (const ImportOptions::Extent& extent : given) {
    if (!extent.name.empty()) {
      throw UserError(
          "--shape: each extent of input {} must be a size or a range, and {} is neither",
          Quote(input), Quote(extent.name));
    }
    ranges.push_back(extent.range());
  }
  const Extents& extents = *inputs_.at(input);
  if (extents.size() != ranges.size()) {
    throw UserError("--shape: input {} has the shape {}, of rank {} and not {}", Quote(input),
                    ToString(*OfInput(input)), extents.size(), ranges.size());
  }
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (const auto* name = std::get_if<std::string>(&extents[axis])) {
      Narrow(*name, ranges[axis], "--shape");
    } else if (int64_t fixed = std::get<int64_t>(extents[axis]);
               ranges[axis] != Interval{fixed, fixed}) {
      throw UserError("--shape: input {} has the shape {}, so axis {} cannot be {}", Quote(input),
                      ToString(*OfInput(input)), axis, ToString(ranges[axis]));
    }
  }
}

void DeclaredShapes::Narrow(const std::string& dimension, Interval range,
                            const std::string& option) {
  Interval& known = ranges_.at(dimension);
  const Interval both = {std::max(known.min, range.min), std::min(known.max, range.max)};
  if (both.min > both.max) {
    throw UserError("{}: dimension {} cannot be both {} and {}", option, Quote(dimension),
                    ToString(known), ToString(range));
  }
  known = both;
}

std::optional<Shape> DeclaredShapes::Resolve(const std::optional<Extents>& extents) const {
  if (!extents) return std::nullopt;
  Shape shape;
  for (const Declaration::Extent& extent : *extents) {
    if (const auto* number = std::get_if<int64_t>(&extent)) {
      shape.emplace_back(*number);
    } else if (const auto* name = std::get_if<std::string>(&extent);
               name != nullptr && ranges_.contains(*name)) {
      shape.push_back(SymbolOf(*name));
    } else {
      return std::nullopt;
    }
  }
  return shape;
}

std::optional<Shape> DeclaredShapes::OfInput(const std::string& name) const {
  return Resolve(inputs_.at(name));
}

std::optional<Dim> DeclaredShapes::GivenDimension(const std::string& name) const {
  return given_.contains(name) ? std::optional(SymbolOf(name)) : std::nullopt;
}

std::optional<Shape> DeclaredShapes::OfOutput(const Declaration& output,
                                              const Shape& computed) const {
  std::optional<Extents> extents = output.shape;
  for (size_t axis = 0; extents && axis < extents->size(); ++axis) {
    auto* name = std::get_if<std::string>(&(*extents)[axis]);
    if (name == nullptr) continue;
    if (const auto parts = parts_.find(*name); parts != parts_.end()) {
      *name = parts->second.front();
      for (const std::string& part : parts->second) {
        if (axis < computed.size() && SymbolOf(part) == computed[axis]) *name = part;
      }
    }
    if (!given_.contains(*name)) return std::nullopt;
  }
  return Resolve(extents);
}

std::optional<std::vector<DeclaredShapes::Asserted>> DeclaredShapes::AssertedOf(
    const Declaration& output) const {
  const auto given = output_options_.find(output.name);
  if (given == output_options_.end()) return std::nullopt;
  std::vector<Asserted> axes;
  for (const ImportOptions::Extent& option : given->second) {
    std::optional<Dim> extent;
    if (!option.name.empty()) {
      extent = GivenDimension(option.name);
      if (!extent) {
        throw UserError(
            "--shape: no input has a dimension {}; the model's dynamic dimensions are: {}",
            Quote(option.name), ListKeys(ranges_));
      }
    } else if (output.shape && output.shape->size() == given->second.size()) {
      // As for an input, a range leaves the axis what the file declares it to be.
      const Declaration::Extent& declared = (*output.shape)[axes.size()];
      if (const auto* name = std::get_if<std::string>(&declared)) extent = GivenDimension(*name);
    }
    if (!extent && option.min == option.max) extent = option.min;
    axes.push_back({option.range(), extent});
  }
  return axes;
}

std::string ToString(const Declaration& declaration) {
  std::string text(declaration.dtype ? ToString(*declaration.dtype) : "?");
  if (declaration.key_type) {
    return InContainer(declaration.kind,
                       std::format("{},{}", ToString(*declaration.key_type), text));
  }
  if (!declaration.shape) return InContainer(declaration.kind, text + "[...]");
  text += '[';
  for (const Declaration::Extent& extent : *declaration.shape) {
    if (&extent != declaration.shape->data()) text += ',';
    if (const auto* number = std::get_if<int64_t>(&extent)) {
      text += std::to_string(*number);
    } else {
      const auto* name = std::get_if<std::string>(&extent);
      text += name != nullptr ? Escape(*name) : "?";
    }
  }
  return InContainer(declaration.kind, text + ']');
}

}  // namespace sylvite

#include "frontend/ports.h"

#include <algorithm>

#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {
namespace {

std::string ListKeys(const auto& map) {
  return CommaList(map, [](const auto& entry) { return Quote(entry.first); });
}

std::string ToString(Interval range) {
  return range.min == range.max ? std::to_string(range.min)
                                : std::format("{}..{}", range.min, range.max);
}

}  // namespace

DeclaredShapes::DeclaredShapes(const std::vector<Declaration>& inputs,
                               const ImportOptions& options) {
  for (const Declaration& input : inputs) {
    std::optional<Extents>& extents = inputs_[input.name] = input.shape;
    if (auto given = options.shapes.find(input.name); !extents && given != options.shapes.end()) {
      extents.emplace(given->second.size());
    }
    for (size_t axis = 0; extents && axis < extents->size(); ++axis) {
      Declaration::Extent& extent = (*extents)[axis];
      if (std::holds_alternative<std::monostate>(extent)) {
        extent = std::format("{}[{}]", input.name, axis);
      }
      if (const auto* name = std::get_if<std::string>(&extent)) {
        ranges_[*name] = {0, kMaxDim};
        if (!input.kind.is_sequence) given_.insert(*name);
      }
    }
    if (input.kind.is_sequence) {
      for (const char* part : {".length", ".count"}) ranges_[input.name + part] = {0, kMaxDim};
    }
    if (input.kind.is_map) ranges_[input.name + ".length"] = {0, kMaxDim};
    if (input.dtype == DType::kString || input.key_type == DType::kString) {
      ranges_[input.name + ".width"] = {1, kMaxDim};
    }
  }
  for (const auto& [name, range] : options.dims) {
    if (!ranges_.contains(name)) {
      throw UserError("--dim: no input has a dimension {}; the model's dynamic dimensions are: {}",
                      Quote(name), ListKeys(ranges_));
    }
    Narrow(name, range, "--dim");
  }
  for (const auto& [name, ranges] : options.shapes) ApplyShapeOption(name, ranges);
}

void DeclaredShapes::ApplyShapeOption(const std::string& input,
                                      const std::vector<Interval>& ranges) {
  if (!inputs_.contains(input)) {
    throw UserError("--shape: there is no input {}; the model's inputs are: {}", Quote(input),
                    ListKeys(inputs_));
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

std::optional<Shape> DeclaredShapes::OfOutput(const Declaration& output) const {
  for (const Declaration::Extent& extent : output.shape.value_or(Extents())) {
    const auto* name = std::get_if<std::string>(&extent);
    if (name != nullptr && !given_.contains(*name)) return std::nullopt;
  }
  return Resolve(output.shape);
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

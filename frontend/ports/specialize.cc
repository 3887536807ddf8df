#include "frontend/ports/specialize.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "frontend/file/string_tensor.h"
#include "frontend/node_order.h"
#include "frontend/ports/ports.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Names = std::set<std::string>;

template <typename T>
std::optional<T> Parse(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// A scalar, unless the text is not exactly one of this type.
std::optional<Tensor> ParseElement(std::string_view text, DType dtype) {
  if (dtype == DType::kString) return MakeStrings({}, {std::string(text)});
  if (IsFloat(dtype)) {
    const std::optional<double> value = Parse<double>(text);
    return value ? std::optional(Tensor::FromDoubles(dtype, {}, {*value})) : std::nullopt;
  }
  if (dtype == DType::kBool) text = text == "true" ? "1" : text == "false" ? "0" : text;
  std::optional<int64_t> value;
  if (IsSignedInteger(dtype)) {
    value = Parse<int64_t>(text);
  } else if (const std::optional<uint64_t> bits = Parse<uint64_t>(text)) {
    value = static_cast<int64_t>(*bits);
  }
  if (!value) return std::nullopt;
  const Tensor element = Tensor::FromInts(dtype, {}, {*value});
  return element.IntAt(0) == *value ? std::optional(element) : std::nullopt;
}

// A list fills the declared shape, whose one open extent it may settle. One number fills any
// static shape.
Tensor ParseValue(const std::string& text, const Declaration& input) {
  if (!input.dtype) throw UserError("its element type is not declared, so it needs a file");
  std::vector<Tensor> elements;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view word(part.begin(), part.end());
    const std::optional<Tensor> element = ParseElement(word, *input.dtype);
    if (!element) {
      throw UserError("{} is neither a value of type {} nor a .npy, .npz or .pb file",
                      Quote(std::string(word)), ToString(*input.dtype));
    }
    elements.push_back(*element);
  }
  const int64_t given = std::ssize(elements);
  std::vector<int64_t> extents;
  std::optional<size_t> open;
  int64_t count = 1;
  for (const Declaration::Extent& extent :
       input.shape.value_or(std::vector<Declaration::Extent>(given == 1 ? 0 : 1))) {
    const auto* number = std::get_if<int64_t>(&extent);
    if (number == nullptr && open) throw UserError("{} needs a file", ToString(input));
    if (number == nullptr) open = extents.size();
    extents.push_back(number != nullptr ? *number : 1);
    count *= std::min(extents.back(), kMaxDim + 1);
    if (count > kMaxDim) throw UserError("{} is too large", ToString(input));
  }
  if (open && count > 0 && given % count == 0) {
    extents[*open] = given / count;
  } else if (open || (given != count && given != 1)) {
    throw UserError("{} values do not fill {}", given, ToString(input));
  }
  Tensor value(*input.dtype, extents);
  for (int64_t i = 0; i < value.count(); ++i) {
    std::ranges::copy(elements[i % given].bytes(),
                      value.mutable_bytes().begin() + i * ByteSize(value.dtype()));
  }
  return value;
}

// Notes the named extents in `dims`.
void CheckValue(const Tensor& value, const Declaration& input, const Names& parted,
                std::map<std::string, int64_t>& dims) {
  bool fits = input.dtype.value_or(value.dtype()) == value.dtype() &&
              (!input.shape || input.shape->size() == value.extents().size());
  for (size_t axis = 0; fits && input.shape && axis < input.shape->size(); ++axis) {
    const int64_t extent = value.extents()[axis];
    if (const auto* number = std::get_if<int64_t>(&(*input.shape)[axis])) fits = *number == extent;
    const auto* name = std::get_if<std::string>(&(*input.shape)[axis]);
    if (name != nullptr && !IsAnonymous(*name) && !parted.contains(*name)) {
      const int64_t earlier = dims.emplace(*name, extent).first->second;
      if (earlier != extent) {
        throw UserError("dimension {} cannot be both {} and {}", Quote(*name), earlier, extent);
      }
    }
  }
  if (!fits) throw UserError("it is {}, not {}", ToString(input), ToString(value.type()));
}

bool HasDimension(const Declaration& input, const std::string& name) {
  return input.shape && std::ranges::count(*input.shape, Declaration::Extent(name)) != 0;
}

}  // namespace

void FreeInputs(ModelGraph& graph, const ImportOptions& options) {
  const std::vector<Declaration>& candidates = graph.inputs_with_defaults;
  for (const std::string& name : options.freed) {
    if (std::ranges::count(candidates, name, &Declaration::name) != 0) continue;
    throw UserError("--free: no input {} has a default; those that do are: {}", Quote(name),
                    ListNames(candidates));
  }
  for (const Declaration& input : candidates) {
    if (!options.freed.contains(input.name) && !options.fixed.contains(input.name)) continue;
    graph.initializers.erase(input.name);
    graph.inputs.push_back(input);
  }
}

ImportOptions FixInputs(ModelGraph& graph, ImportOptions options) {
  const std::string all_inputs = ListNames(graph.inputs);
  std::map<std::string, int64_t> dims;
  for (const auto& [name, given] : options.fixed) {
    const auto input = std::ranges::find(graph.inputs, name, &Declaration::name);
    if (input == graph.inputs.end()) {
      throw UserError("--fix: there is no input {}; the model's inputs are: {}", Quote(name),
                      all_inputs);
    }
    try {
      if (!input->fault.empty()) throw UserError("{}", input->fault);
      const auto* text = std::get_if<std::string>(&given);
      const Tensor value = text != nullptr ? ParseValue(*text, *input) : std::get<Tensor>(given);
      CheckValue(value, *input, options.parted, dims);
      graph.initializers[name] = {value, ""};
    } catch (const UserError& error) {
      throw UserError("--fix: input {}: {}", Quote(name), error.what());
    }
    graph.inputs.erase(input);
  }
  for (const auto& [name, extent] : dims) {
    Interval& range = options.dims.try_emplace(name, Interval{0, kMaxDim}).first->second;
    if (extent < range.min || extent > range.max) {
      throw UserError("--fix makes dimension {} {}, which --dim excludes", Quote(name), extent);
    }
    range = {extent, extent};
    auto has_it = [&](const Declaration& input) { return HasDimension(input, name); };
    if (std::ranges::none_of(graph.inputs, has_it)) options.dims.erase(name);
  }
  return options;
}

void SelectOutputs(ModelGraph& graph, const ImportOptions& options) {
  std::vector<std::string> names = options.outputs;
  if (names.empty()) return;
  for (const Declaration& output : graph.outputs) {
    if (std::ranges::count(options.states | std::views::values, output.name) != 0 &&
        std::ranges::count(names, output.name) == 0)
      names.push_back(output.name);
  }
  Names defined;
  for (const Declaration& input : graph.inputs) defined.insert(input.name);
  for (const auto& [name, initializer] : graph.initializers) defined.insert(name);
  for (const ModelNode& node : graph.nodes)
    defined.insert(node.outputs.begin(), node.outputs.end());
  defined.erase("");

  Names needed;
  std::vector<Declaration> outputs;
  for (std::string& name : names) {
    std::string subscript;
    if (const size_t open = name.rfind('[');
        !defined.contains(name) && name.ends_with(']') && open != std::string::npos) {
      subscript = name.substr(open + 1, name.size() - open - 2);
      name.erase(open);
    }
    if (!defined.contains(name)) {
      throw UserError("--outputs: the main graph has no value {}", Quote(name));
    }
    if (!needed.insert(name).second) throw UserError("--outputs: {} is given twice", Quote(name));
    const auto declared = std::ranges::find(graph.outputs, name, &Declaration::name);
    outputs.push_back(declared != graph.outputs.end() ? *declared : Declaration());
    outputs.back().name = name;
    outputs.back().subscript = subscript;
  }
  graph.outputs = std::move(outputs);

  std::vector<ModelNode> nodes;
  auto is_needed = [&](const std::string& name) { return needed.contains(name); };
  for (ModelNode& node : std::views::reverse(graph.nodes)) {
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    needed.merge(ReadsOf(node));
    nodes.push_back(std::move(node));
  }
  std::ranges::reverse(nodes);
  graph.nodes = std::move(nodes);
  // Inputs stay, so that the same files and calls still fit; but not one that cannot be imported.
  std::erase_if(graph.inputs, [&](const Declaration& input) {
    return !input.fault.empty() && !is_needed(input.name);
  });
}

}  // namespace sylvite

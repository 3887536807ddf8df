#include <algorithm>
#include <cmath>
#include <format>
#include <unordered_map>

#include "ir/text.h"
#include "ir/text/names.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr int64_t kMaxListedElements = 16;

// Numbers do not show a NaN's payload, nor which byte made a bool true.
bool NumbersKeepBits(const Tensor& tensor) {
  if (IsInteger(tensor.dtype())) return true;
  std::vector<double> values;
  for (int64_t i = 0; i < tensor.count(); ++i) {
    double value = tensor.DoubleAt(i);
    values.push_back(std::isnan(value) ? std::copysign(NAN, value) : value);
  }
  return Tensor::FromDoubles(tensor.dtype(), tensor.extents(), values) == tensor;
}

std::string ElementText(const Tensor& tensor, int64_t i) {
  if (tensor.dtype() == DType::kU64) return std::to_string(tensor.data<uint64_t>()[i]);
  if (!IsFloat(tensor.dtype())) return std::to_string(tensor.IntAt(i));
  if (tensor.dtype() == DType::kF64) return std::format("{}", tensor.DoubleAt(i));
  return std::format("{}", static_cast<float>(tensor.DoubleAt(i)));
}

std::string Declarations(std::string_view keyword, const std::vector<Dim>& symbols) {
  std::string text;
  for (const Dim& symbol : symbols) {
    text += (text.empty() ? std::string(keyword) + " " : ", ") + ToString(symbol);
    if (Interval range = symbol.range(); range != Interval{0, kMaxDim}) {
      text += std::format("={}..{}", range.min, range.max);
    }
  }
  return text.empty() ? text : text + "\n";
}

class Printer {
 public:
  explicit Printer(const PrintOptions& options) : options_(options) {}

  std::string Run(const Graph& graph) {
    symbols_ = &port_symbols_;
    for (const Precondition& precondition : graph.preconditions) {
      text_ += "require";
      WriteFields(precondition.check);
      WriteOrigin(precondition.origin);
      text_ += '\n';
    }
    symbols_ = &body_symbols_;
    text_ += "graph";
    WriteRegion(graph.body, "", graph.inputs, graph.outputs);
    text_ += '\n';

    std::erase_if(port_symbols_, [&](const Dim& symbol) {
      auto same = std::ranges::find(body_symbols_, symbol);
      return same != body_symbols_.end() && same->range() == symbol.range();
    });
    return Declarations("symbols", body_symbols_) + Declarations("port_symbols", port_symbols_) +
           text_;
  }

 private:
  void WriteRegion(const Region& region, const std::string& indent,
                   const std::vector<Port>& inputs = {}, const std::vector<Port>& outputs = {}) {
    for (size_t i = 0; i < region.parameters.size(); ++i) {
      const Value& parameter = *region.parameters[i];
      text_ += (i == 0 ? "(" : ", ") + Define(parameter) + ": ";
      Write(parameter.type);
      if (i < inputs.size()) WritePort(inputs[i], inputs[i].shape == parameter.shape());
    }
    text_ += !region.parameters.empty() ? ") {\n" : text_.back() == ' ' ? "{\n" : "() {\n";
    for (const auto& node : region.nodes) WriteNode(*node, indent + "  ");
    text_ += indent + "  return";
    for (size_t i = 0; i < region.results.size(); ++i) {
      text_ += (i == 0 ? " " : ", ") + Use(region.results[i]);
      if (i < outputs.size()) WritePort(outputs[i], /*implied=*/false);
    }
    text_ += "\n" + indent + "}";
  }

  void WritePort(const Port& port, bool implied) {
    text_ += " as " + Quote(port.name);
    if (!implied) text_ += port.shape ? " " + ToString(*port.shape) : " ?";
    if (port.role != Port::Role::kTensor) {
      text_ += " role=";
      Write(port.role);
    }
    if (!port.next_state.empty()) text_ += " next_state=" + Quote(port.next_state);
    if (const auto& growth = port.growth)
      text_ += std::format(" grows={} length={}", growth->axis, Quote(growth->length));
    if (!port.late_shape.empty()) text_ += " late_shape=" + ToString(port.late_shape);
    for (const Shape& dims : {port.shape.value_or(Shape()), port.late_shape}) {
      for (const Dim& dim : dims) CollectSymbols(dim, port_symbols_);
    }
  }

  void WriteNode(const Node& node, const std::string& indent) {
    text_ += indent;
    for (const auto& output : node.outputs) {
      text_ += Define(*output) + (output == node.outputs.back() ? " = " : ", ");
    }
    text_ += NameOf(node.op);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      text_ += (i == 0 ? "(" : ", ") + Use(node.inputs[i]);
    }
    if (!node.inputs.empty()) text_ += ')';
    std::visit([&](const auto& op) { WriteFields(op); }, node.op);
    for (const auto& output : node.outputs) {
      text_ += output == node.outputs.front() ? " : " : ", ";
      Write(output->type);
    }
    WriteOrigin(node.origin);
    for (const Region& region : node.regions) {
      text_ += ' ';
      WriteRegion(region, indent);
    }
    text_ += '\n';
  }

  void WriteOrigin(const std::string& origin) {
    if (options_.origins && !origin.empty()) text_ += " " + Quote(origin);
  }

  template <typename T>
  void WriteFields(const T& op) {
    T::Fields(op, [&](std::string_view name, const auto& field) { WriteField(name, field); });
  }

  void WriteField(std::string_view name, const auto& field) {
    text_.append(" ").append(name).append("=");
    Write(field);
  }

  template <typename T>
  void WriteField(std::string_view name, const std::optional<T>& field) {
    if (field && options_.optional_attributes) WriteField(name, *field);
  }

  void Write(int64_t number) { text_ += std::to_string(number); }
  void Write(const std::string& string) { text_ += Quote(string); }

  template <Named T>
  void Write(T enumerator) {
    text_ += NamesOf(enumerator).at(static_cast<size_t>(enumerator));
  }

  void Write(const Dim& dim) {
    CollectSymbols(dim, *symbols_);
    text_ += ToString(dim);
  }

  void Write(const Type& type) {
    Write(type.dtype);
    Write(type.shape);
  }

  template <typename T>
  void Write(const std::vector<T>& list) {
    text_ += '[';
    for (size_t i = 0; i < list.size(); ++i) {
      if (i > 0) text_ += ',';
      Write(list[i]);
    }
    text_ += ']';
  }

  void Write(const Tensor& tensor) {
    Write(tensor.type());
    bool large = tensor.count() > kMaxListedElements;
    if (large && !options_.large_constants) {
      text_ += "{...}";
    } else if (large || !NumbersKeepBits(tensor)) {
      constexpr std::string_view kDigits = "0123456789abcdef";
      text_ += '"';
      for (std::byte byte : tensor.bytes()) {
        text_ += kDigits[static_cast<int>(byte) / 16];
        text_ += kDigits[static_cast<int>(byte) % 16];
      }
      text_ += '"';
    } else {
      text_ += '{';
      for (int64_t i = 0; i < tensor.count(); ++i) {
        text_ += (i > 0 ? ", " : "") + ElementText(tensor, i);
      }
      text_ += '}';
    }
  }

  std::string Define(const Value& value) {
    numbers_.emplace(&value, numbers_.size());
    return Use(&value);
  }

  // A broken graph is the one that most needs printing.
  std::string Use(const Value* value) const {
    auto found = numbers_.find(value);
    return found == numbers_.end() ? "%undefined" : "%" + std::to_string(found->second);
  }

  const PrintOptions& options_;
  std::string text_;
  std::unordered_map<const Value*, size_t> numbers_;
  std::vector<Dim> body_symbols_, port_symbols_;
  std::vector<Dim>* symbols_ = nullptr;  // The one of those two that is being written.
};

}  // namespace

std::string Print(const Graph& graph, const PrintOptions& options) {
  return Printer(options).Run(graph);
}

}  // namespace sylvite

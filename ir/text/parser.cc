#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "ir/elements.h"
#include "ir/text.h"
#include "ir/text/names.h"
#include "ir/text/scanner.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// Of a constant that one element fills.
constexpr double kMostFilledBytes = 1 << 26;

template <size_t... kIndex>
std::vector<Op> EveryOp(std::index_sequence<kIndex...>) {
  return {Op(std::in_place_index<kIndex>)...};
}

class Parser {
 public:
  explicit Parser(std::string_view text)
      : in_(text), text_bytes_(static_cast<double>(text.size())) {}

  Graph Run() {
    if (in_.Accept("symbols")) ReadDeclarations(body_ranges_);
    port_ranges_ = body_ranges_;
    if (in_.Accept("port_symbols")) ReadDeclarations(port_ranges_);
    ranges_ = &port_ranges_;
    while (in_.Accept("require")) {
      Precondition& precondition = graph_.preconditions.emplace_back();
      ReadFields(precondition.check);
      if (in_.Peek() == '"') precondition.origin = in_.String();
    }
    ranges_ = &body_ranges_;
    in_.Expect("graph");
    graph_.body = ReadRegion();
    if (!in_.AtEnd()) in_.FailExpecting("the end");
    return std::move(graph_);
  }

 private:
  using Ranges = std::map<std::string, Interval>;

  struct Field {
    std::string_view name;
    bool required;
    std::function<void()> read;
  };

  void ReadList(std::string_view close, const std::function<void()>& read_item) {
    if (in_.Accept(close)) return;
    do read_item();
    while (in_.Accept(","));
    in_.Expect(close);
  }

  void ReadDeclarations(Ranges& ranges) {
    do {
      Interval& range = ranges[ReadSymbolName()] = {0, kMaxDim};
      if (!in_.Accept("=")) continue;
      Read(range.min);
      in_.Expect("..");
      Read(range.max);
      if (range.min > range.max) in_.Fail("the range is empty");
    } while (in_.Accept(","));
  }

  Region ReadRegion() {
    bool has_ports = scopes_.empty();
    scopes_.emplace_back();
    Region region;
    if (in_.Accept("(")) {
      ReadList(")", [&] {
        std::string name = ReadValueName();
        in_.Expect(":");
        const Value* parameter = region.AddParameter(ReadNew<Type>());
        Define(name, parameter);
        if (has_ports) graph_.inputs.push_back(ReadPort(name, WithPortRanges(parameter->shape())));
      });
    }
    in_.Expect("{");
    while (!in_.Accept("return")) ReadNode(region);
    ReadList("}", [&] {
      std::string name = ReadValueName();
      const Value* result = region.results.emplace_back(LookUp(name));
      if (has_ports) graph_.outputs.push_back(ReadPort(name, OutputShape(result->shape())));
    });
    scopes_.pop_back();
    return region;
  }

  Port ReadPort(const std::string& name, const std::optional<Shape>& implied) {
    Port port = {in_.Accept("as") ? in_.String() : name, implied};
    ranges_ = &port_ranges_;
    if (in_.Peek() == '[') {
      port.shape = ReadNew<Shape>();
    } else if (in_.Accept("?")) {
      port.shape.reset();
    }
    if (in_.Accept("role")) {
      in_.Expect("=");
      port.role = ReadNew<Port::Role>();
    }
    if (in_.Accept("next_state")) {
      in_.Expect("=");
      port.next_state = in_.String();
    }
    if (in_.Accept("grows")) {
      in_.Expect("=");
      port.growth = {.axis = ReadNew<int64_t>()};
      in_.Expect("length");
      in_.Expect("=");
      port.growth->length = in_.String();
    }
    if (in_.Accept("late_shape")) {
      in_.Expect("=");
      port.late_shape = ReadNew<Shape>();
    }
    ranges_ = &body_ranges_;
    return port;
  }

  Shape WithPortRanges(Shape shape) const {
    for (Dim& extent : shape) {
      extent = Substitute(extent, [&](const Dim::Atom& atom) {
        return std::optional(SymbolIn(port_ranges_, atom.name));
      });
    }
    return shape;
  }

  std::optional<Shape> OutputShape(const Shape& shape) const {
    for (const Dim& extent : shape) {
      auto gives_extent = [&](const Port& input) {
        return input.shape && std::ranges::count(*input.shape, extent) > 0;
      };
      if (!extent.constant() && std::ranges::none_of(graph_.inputs, gives_extent)) return {};
    }
    return WithPortRanges(shape);
  }

  void ReadNode(Region& region) {
    in_.Peek();
    const Scanner start = in_;
    std::vector<std::string> names;
    if (in_.Peek() == '%') ReadList("=", [&] { names.push_back(ReadValueName()); });
    Op op = ReadOpName();
    Values inputs;
    if (in_.Accept("(")) ReadList(")", [&] { inputs.push_back(LookUp(ReadValueName())); });
    std::visit([&](auto& attributes) { ReadFields(attributes); }, op);
    std::vector<Type> types;
    if (in_.Accept(":")) {
      do types.push_back(ReadNew<Type>());
      while (in_.Accept(","));
    }
    std::string origin = in_.Peek() == '"' ? in_.String() : "";
    std::vector<Region> regions;
    while (in_.Peek() == '(' || in_.Peek() == '{') regions.push_back(ReadRegion());

    const Node* node = nullptr;
    try {
      node = &region.Append(std::move(op), inputs, origin, std::move(regions));
    } catch (const InternalError& error) {
      start.Fail(error.what());
    }
    size_t count = node->outputs.size();
    if (names.size() != count || (!types.empty() && types.size() != count)) {
      start.Fail("the number of results is " + std::to_string(count));
    }
    for (size_t i = 0; i < count; ++i) {
      const Value* output = node->outputs[i].get();
      if (!types.empty() && types[i] != output->type) {
        start.Fail("the result is " + ToString(output->type) + ", not " + ToString(types[i]));
      }
      if (!scopes_.back().emplace(names[i], output).second) {
        start.Fail("%" + names[i] + " is defined twice");
      }
    }
  }

  Op ReadOpName() {
    static const std::vector<Op> kOps =
        EveryOp(std::make_index_sequence<std::variant_size_v<Op>>());
    for (const Op& op : kOps) {
      if (in_.Accept(NameOf(op))) return op;
    }
    in_.FailExpecting("an op or \"return\"");
  }

  template <typename T>
  void ReadFields(T& op) {
    std::vector<Field> fields;
    T::Fields(op, [&]<typename F>(std::string_view name, F& field) {
      bool required = name != "message" && name != "failure" && !requires { field.has_value(); };
      fields.push_back({name, required, Reader<F>{this, &field}});
    });
    ReadInAnyOrder(std::move(fields));
  }

  // One type for each kind of field, not for each field, which keeps this file quick to compile.
  template <typename F>
  struct Reader {
    Parser* parser;
    F* field;
    void operator()() const { parser->Read(*field); }
  };

  void ReadInAnyOrder(std::vector<Field> fields) {
    for (auto field = fields.begin(); field != fields.end();) {
      if (!in_.Accept(field->name)) {
        ++field;
        continue;
      }
      in_.Expect("=");
      field->read();
      fields.erase(field);
      field = fields.begin();
    }
    for (const Field& field : fields) {
      if (field.required) in_.FailExpecting("the attribute " + Quote(field.name));
    }
  }

  std::string ReadValueName() {
    in_.Expect("%");
    return in_.Word();
  }

  void Define(const std::string& name, const Value* value) {
    if (!scopes_.back().emplace(name, value).second) in_.Fail("%" + name + " is defined twice");
  }

  const Value* LookUp(const std::string& name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (auto found = scope->find(name); found != scope->end()) return found->second;
    }
    in_.Fail("%" + name + " is not defined");
  }

  template <typename T>
  T ReadNew() {
    T value{};
    Read(value);
    return value;
  }

  void Read(int64_t& number) { number = in_.Number<int64_t>(); }
  void Read(std::string& string) { string = in_.String(); }

  template <Named T>
  void Read(T& enumerator) {
    auto names = NamesOf(enumerator);
    auto found =
        std::ranges::find_if(names, [&](std::string_view name) { return in_.Accept(name); });
    if (found == names.end()) in_.FailExpecting("a name such as " + Quote(names.back()));
    enumerator = static_cast<T>(found - names.begin());
  }

  template <typename T>
  void Read(std::vector<T>& list) {
    in_.Expect("[");
    ReadList("]", [&] { list.push_back(ReadNew<T>()); });
  }

  void Read(Type& type) {
    Read(type.dtype);
    Read(type.shape);
  }

  void Read(Dim& sum) {
    sum = ReadProduct();
    while (in_.Accept("+") || in_.Peek() == '-') {
      sum = in_.Accept("-") ? sum - ReadProduct() : sum + ReadProduct();
    }
  }

  Dim ReadProduct() {
    Dim product = ReadFactor();
    while (in_.Accept("*") || in_.Peek() == '/') {
      product = in_.Accept("/") ? FloorDiv(product, ReadFactor()) : product * ReadFactor();
    }
    return product;
  }

  Dim ReadFactor() {
    if (in_.Accept("-")) return -ReadFactor();
    // Unsigned, since the least int64_t is written as a negation.
    if (IsDigit(in_.Peek())) return static_cast<int64_t>(in_.Number<uint64_t>());
    if (in_.Accept("(")) {
      Dim inner = ReadNew<Dim>();
      in_.Expect(")");
      return inner;
    }
    std::string name = ReadSymbolName();
    if ((name != "min" && name != "max") || !in_.Accept("(")) return SymbolIn(*ranges_, name);
    Dim lhs = ReadNew<Dim>();
    in_.Expect(",");
    Dim rhs = ReadNew<Dim>();
    in_.Expect(")");
    return name == "min" ? Min(lhs, rhs) : Max(lhs, rhs);
  }

  std::string ReadSymbolName() { return in_.Peek() == '"' ? in_.String() : in_.Word(); }

  static Dim SymbolIn(const Ranges& ranges, const std::string& name) {
    auto found = ranges.find(name);
    return found == ranges.end() ? Dim::Symbol(name) : Dim::Symbol(name, found->second);
  }

  template <typename T>
  void Read(std::optional<T>& field) {
    Read(field.emplace());
  }

  void Read(Tensor& tensor) {
    Type type = ReadNew<Type>();
    std::optional<Ints> extents = StaticExtents(type.shape);
    double count = 1;
    for (int64_t extent : extents.value_or(Ints())) count *= extent < 0 ? NAN : extent * 1.0;
    if (!extents || !(count <= kMaxDim)) in_.Fail("a constant cannot be " + ToString(type));
    if (count * ByteSize(type.dtype) > std::max(kMostFilledBytes, text_bytes_)) {
      in_.Fail("the text is too short for a constant of " + ToString(type));
    }
    tensor = Tensor(type.dtype, *extents);
    std::span<std::byte> bytes = tensor.mutable_bytes();
    if (in_.Peek() == '"') {
      std::string digits = in_.String();
      if (digits.size() != 2 * bytes.size()) in_.Fail("the bytes do not fill " + ToString(type));
      for (size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<std::byte>(in_.HexByte({&digits[2 * i], 2}));
      }
      return;
    }
    std::vector<Tensor> elements;
    in_.Expect("{");
    ReadList("}", [&] { elements.push_back(ReadElement(type.dtype)); });
    if (elements.size() != 1 && std::ssize(elements) != tensor.count()) {
      in_.Fail("the elements do not fill " + ToString(type));
    }
    for (int64_t i = 0; i < tensor.count(); ++i) {
      std::span<const std::byte> element = elements[i % elements.size()].bytes();
      std::ranges::copy(element, &bytes[i * element.size()]);
    }
  }

  Tensor ReadElement(DType dtype) {
    if (IsStorageOnly(dtype)) return Tensor::FromDoubles(dtype, {}, {in_.Number<double>()});
    Tensor element(dtype, {});
    WithElementType(dtype, [&]<typename T>(T) { *element.mutable_data<T>() = in_.Number<T>(); });
    return element;
  }

  Scanner in_;
  double text_bytes_;
  Graph graph_;
  Ranges body_ranges_, port_ranges_;
  const Ranges* ranges_ = nullptr;  // The one of those two that applies here.
  std::vector<std::map<std::string, const Value*>> scopes_;
};

}  // namespace

Graph Parse(std::string_view text) { return Parser(text).Run(); }

}  // namespace sylvite

// DequantizePacked: the block formats of GGUF files. Every value here is [blocks, count].

#include <format>
#include <functional>
#include <map>

#include "frontend/faults.h"
#include "frontend/file/element_type.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// Reads the parts of each block, by the offset of their first byte.
class Blocks {
 public:
  Blocks(Builder& b, const Value* bytes) : b_(b), bytes_(bytes) {}

  Formula Bytes(int offset, int count) const { return {b_, Narrow(b_, bytes_, 1, offset, count)}; }

  Formula SignedBytes(int offset, int count) const { return Bytes(offset, count).As(DType::kI8); }

  // See UnpackFields.
  Formula Fields(int offset, int count, int bits, int group) const {
    return UnpackFields(b_, Bytes(offset, count).value(), bits, group);
  }

  Formula Half(int offset) const {
    return AsF32(b_, Word(offset, DType::kU16).As(DType::kF16).value());
  }

  Formula Word(int offset, DType dtype) const {
    Formula word = Bytes(offset, 1).To(dtype);
    for (int i = 1; i < ByteSize(dtype); ++i) word = word | Bytes(offset + i, 1).To(dtype) << 8 * i;
    return word;
  }

 private:
  Builder& b_;
  const Value* bytes_;
};

Formula Real(Formula codes) { return codes.To(DType::kF32); }

Formula Joined(const std::vector<Formula>& parts) {
  Values values;
  for (const Formula& part : parts) values.push_back(part.value());
  return {parts[0].builder(), parts[0].builder().Emit(Concat{1}, values)};
}

Formula Repeated(Formula x, int times) {
  return {x.builder(), RepeatEach(x.builder(), x.value(), 1, times)};
}

Formula Entry(const std::vector<double>& table, Formula codes) {
  Builder& b = codes.builder();
  const Value* entries = b.Literal(Tensor::FromDoubles(DType::kF32, {std::ssize(table)}, table));
  return {b, Take(b, entries, 0, codes.To(DType::kI32).value())};
}

Formula NonLinear(Formula codes) {
  return Entry({-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}, codes);
}

// Twice the value of a 4-bit float. The scales that go with it are halved.
Formula DoubledFloat4(Formula codes) {
  return Entry({0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12}, codes);
}

// Four bytes of high bits, and then sixteen of nibbles.
Formula FiveBits(const Blocks& block, int offset) {
  return Real(block.Fields(offset + 4, 16, 4, 16) | block.Fields(offset, 4, 1, 1) << 4);
}

// Q4_K and Q5_K have a scale and a minimum of six bits for each 32 elements.
Formula WithSixBitScales(const Blocks& block, Formula codes) {
  auto six_bits = [&](int offset, Formula last_nibbles) {
    const Formula first = block.Bytes(offset, 4);
    return Real(Joined({first & 63, last_nibbles | first >> 6 << 4}));
  };
  const Formula nibbles = block.Bytes(12, 4);
  return Repeated(block.Half(0) * six_bits(4, nibbles & 15), 32) * Real(codes) -
         Repeated(block.Half(2) * six_bits(8, nibbles >> 4), 32);
}

// A byte is a fraction in base 3, whose leading digits are the codes.
Formula Ternary(const Blocks& block) {
  std::vector<Formula> digits;
  for (const auto [offset, count, places] : {std::array{0, 32, 5}, {32, 16, 5}, {48, 4, 4}}) {
    for (int place = 0, power = 1; place < places; ++place, power *= 3) {
      digits.push_back((block.Bytes(offset, count) * power).To(DType::kI32) * 3 >> 8);
    }
  }
  return Real(Joined(digits));
}

Formula DecodeMxfp4(const Blocks& block) {
  const Formula exponent = block.Bytes(0, 1).To(DType::kI32);
  const Formula bits = Select(exponent < 2, (1 << 21) << exponent, (exponent - 1) << 23);
  return bits.As(DType::kF32) * DoubledFloat4(block.Fields(1, 16, 4, 16));
}

Formula DecodeNvfp4(const Blocks& block) {
  const Formula code = block.Bytes(0, 4);
  const Formula scale = AsF32(code.builder(), (code & 127).As(DType::kF8E4M3FN).value());
  // The code that would be NaN stands for 0. With the unused top bit set, it is the next number.
  const Formula halved = Select(Equal(code, 127), 0, Select(Equal(code, 255), 240, scale * 0.5));
  return Repeated(halved, 16) * DoubledFloat4(block.Fields(4, 32, 4, 8));
}

Formula DecodeQ2K(const Blocks& block) {
  const Formula scales = block.Bytes(0, 16);
  return Repeated(block.Half(80) * Real(scales & 15), 16) * Real(block.Fields(16, 64, 2, 32)) -
         Repeated(block.Half(82) * Real(scales >> 4), 16);
}

Formula DecodeQ3K(const Blocks& block) {
  const Formula scales = Real(block.Fields(96, 8, 4, 8) | block.Fields(104, 4, 2, 4) << 4) - 32;
  const Formula codes = Real(block.Fields(32, 64, 2, 32) | block.Fields(0, 32, 1, 32) << 2) - 4;
  return Repeated(block.Half(108) * scales, 16) * codes;
}

Formula DecodeQ6K(const Blocks& block) {
  const Formula codes = Real(block.Fields(0, 128, 4, 64) | block.Fields(128, 64, 2, 32) << 4) - 32;
  return Repeated(block.Half(208) * Real(block.SignedBytes(192, 16)), 16) * codes;
}

Formula DecodeIq4Xs(const Blocks& block) {
  const Formula scales = Real(block.Fields(4, 4, 4, 1) | block.Fields(2, 2, 2, 1) << 4) - 32;
  return Repeated(block.Half(0) * scales, 32) * NonLinear(block.Fields(8, 128, 4, 16));
}

struct Format {
  int64_t elements, bytes;  // Of a block.
  std::function<Formula(const Blocks&)> decode;
};

const std::map<std::string, Format>& Formats() {
  using B = const Blocks&;
  static const std::map<std::string, Format> formats = {
      {"gguf:iq4_nl", {32, 18, [](B x) { return x.Half(0) * NonLinear(x.Fields(2, 16, 4, 16)); }}},
      {"gguf:iq4_xs", {256, 136, DecodeIq4Xs}},
      {"gguf:mxfp4", {32, 17, DecodeMxfp4}},
      {"gguf:nvfp4", {64, 36, DecodeNvfp4}},
      {"gguf:q1_0",
       {128, 18, [](B x) { return x.Half(0) * (Real(x.Fields(2, 16, 1, 1)) * 2 - 1); }}},
      {"gguf:q2_0", {64, 18, [](B x) { return x.Half(0) * (Real(x.Fields(2, 16, 2, 1)) - 1); }}},
      {"gguf:q2_k", {256, 84, DecodeQ2K}},
      {"gguf:q3_k", {256, 110, DecodeQ3K}},
      {"gguf:q4_0", {32, 18, [](B x) { return x.Half(0) * (Real(x.Fields(2, 16, 4, 16)) - 8); }}},
      {"gguf:q4_1",
       {32, 20, [](B x) { return x.Half(0) * Real(x.Fields(4, 16, 4, 16)) + x.Half(2); }}},
      {"gguf:q4_k", {256, 144, [](B x) { return WithSixBitScales(x, x.Fields(16, 128, 4, 32)); }}},
      {"gguf:q5_0", {32, 22, [](B x) { return x.Half(0) * (FiveBits(x, 2) - 16); }}},
      {"gguf:q5_1", {32, 24, [](B x) { return x.Half(0) * FiveBits(x, 4) + x.Half(2); }}},
      {"gguf:q5_k",
       {256, 176,
        [](B x) {
          return WithSixBitScales(x, x.Fields(48, 128, 4, 32) | x.Fields(16, 32, 1, 32) << 4);
        }}},
      {"gguf:q6_k", {256, 210, DecodeQ6K}},
      {"gguf:q8_0", {32, 34, [](B x) { return x.Half(0) * Real(x.SignedBytes(2, 32)); }}},
      {"gguf:q8_1", {32, 36, [](B x) { return x.Half(0) * Real(x.SignedBytes(4, 32)); }}},
      {"gguf:q8_k",
       {256, 292,
        [](B x) { return x.Word(0, DType::kU32).As(DType::kF32) * Real(x.SignedBytes(4, 256)); }}},
      {"gguf:tq1_0", {256, 54, [](B x) { return x.Half(52) * (Ternary(x) - 1); }}},
      {"gguf:tq2_0",
       {256, 66, [](B x) { return x.Half(64) * (Real(x.Fields(0, 64, 2, 32)) - 1); }}},
  };
  return formats;
}

}  // namespace

Values ImportDequantizePacked(NodeContext& node) {
  Builder& b = node.builder();
  const auto name = node.Get<std::string>("format");
  const auto found = Formats().find(name);
  if (found == Formats().end()) {
    throw Unsupported("the format {} is not supported; these are: {}", Quote(name),
                      CommaList(Formats(), [](const auto& format) { return format.first; }));
  }
  const Format& format = found->second;
  const DType to = FromOnnxType(node.Get<int64_t>("output_dtype"));
  if (!IsFloat(to) || ByteSize(to) == 1) throw UserError("output_dtype cannot be {}", ToString(to));

  const Shape shape = ReadShape(b, node.ListOperand("shape", 1), "shape");
  if (shape.empty()) throw UserError("shape needs an axis");
  DivideEvenly(b, shape.back(), format.elements, "the last extent of shape");
  const Dim count = FloorDiv(Product(shape), format.elements);
  const Value* bytes = WithShape(b, node.input(0), {count * format.bytes}, "x");
  const Formula y = format.decode({b, b.Emit(Reshape{{count, format.bytes}}, {bytes})});
  return {Convert(b, b.Emit(Reshape{shape}, {y.value()}), to)};
}

}  // namespace sylvite

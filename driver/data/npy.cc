#include "driver/data/npy.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cstring>

#include "frontend/file/string_tensor.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

constexpr std::pair<std::string_view, DType> kTypeCodes[] = {
    {"b1", DType::kBool}, {"i1", DType::kI8},  {"i2", DType::kI16}, {"i4", DType::kI32},
    {"i8", DType::kI64},  {"u1", DType::kU8},  {"u2", DType::kU16}, {"u4", DType::kU32},
    {"u8", DType::kU64},  {"f2", DType::kF16}, {"f4", DType::kF32}, {"f8", DType::kF64},
    {"V2", DType::kBF16},  // As the ml_dtypes package saves it.
};

std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw UserError("the file is truncated");
  }
  return bytes.substr(offset, size);
}

uint64_t LittleEndian(std::string_view bytes, uint64_t offset, size_t size) {
  uint64_t value = 0;
  std::memcpy(&value, Part(bytes, offset, size).data(), size);
  return value;
}

// The first group of `pattern`, which follows `key` in the header's Python dictionary.
llvm::StringRef HeaderValue(llvm::StringRef header, std::string_view key,
                            std::string_view pattern) {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex(std::format("'{}': *{}", key, pattern)).match(header, &groups)) {
    throw UserError("its header has no '{}' of a plain array", key);
  }
  return groups[1];
}

DType ParseTypeCode(llvm::StringRef descr) {
  for (auto [code, dtype] : kTypeCodes) {
    if (descr.ltrim("<>|=") == llvm::StringRef(code)) return dtype;
  }
  if (descr.ends_with("V1") || descr.ends_with("f1")) {
    throw UserError(
        "it does not say which 8-bit or smaller type it holds; save it as float32, int8 or uint8");
  }
  throw UserError(
      "NumPy's type {} is not supported; save bools, integers, floats or strings, as by "
      "astype(str)",
      Quote(descr));
}

std::vector<int64_t> ParseExtents(llvm::StringRef tuple) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(tuple, parts, ", L");  // Python 2 wrote "3L".
  std::vector<int64_t> extents;
  int64_t nonzero = 1;
  for (llvm::StringRef part : parts) {
    int64_t& extent = extents.emplace_back();
    if (!llvm::to_integer(part, extent, 10) || extent > kMaxDim ||
        (nonzero *= std::max<int64_t>(extent, 1)) > kMaxDim) {
      throw UserError("it has more than {} elements, which is the limit", kMaxDim);
    }
  }
  return extents;
}

Tensor DecodeNumbers(llvm::StringRef descr, DType dtype, const std::vector<int64_t>& extents,
                     std::string_view data) {
  const int64_t needed = *Type{dtype, ToShape(extents)}.bytes().constant();
  if (std::ssize(data) != needed) {
    throw UserError("it has {} bytes of data, but its shape needs {}", data.size(), needed);
  }
  Tensor tensor(dtype, extents);
  char* first = tensor.mutable_data<char>();
  std::ranges::copy(data, first);
  if (descr.starts_with('>')) {
    for (char* element = first; element != first + needed; element += ByteSize(dtype)) {
      std::reverse(element, element + ByteSize(dtype));
    }
  }
  return tensor;
}

// The type S has bytes and U has code points, as many for each string as its number says.
Tensor DecodeElements(llvm::StringRef descr, const std::vector<int64_t>& extents,
                      std::string_view data) {
  const llvm::StringRef code = descr.ltrim("<>|=");
  uint32_t width = 0;
  const bool is_bytes = code.starts_with('S');
  if ((!is_bytes && !code.starts_with('U')) || !llvm::to_integer(code.substr(1), width, 10) ||
      width == 0 || width > kMaxDim / 4) {
    return DecodeNumbers(descr, ParseTypeCode(descr), extents, data);
  }
  std::vector<int64_t> with_width = extents;
  with_width.push_back(width);
  const Tensor units = DecodeNumbers(descr, is_bytes ? DType::kU8 : DType::kU32, with_width, data);
  std::vector<std::string> strings(*Product(ToShape(extents)).constant());
  for (size_t i = 0; i < strings.size(); ++i) {
    if (is_bytes) {
      strings[i].assign(units.data<char>() + i * width, width);
    } else if (!llvm::convertUTF32ToUTF8String(
                   llvm::ArrayRef(units.data<llvm::UTF32>() + i * width, width), strings[i])) {
      throw UserError("string {} is not Unicode", i);
    }
    strings[i].erase(strings[i].find_last_not_of('\0') + 1);
  }
  return MakeStrings(extents, strings);
}

std::string WithHeader(const std::string& descr, const std::vector<int64_t>& extents,
                       const Tensor& data) {
  std::string shape;
  for (int64_t extent : extents) shape += std::format("{}, ", extent);
  std::string header =
      std::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", descr, shape);
  // The data starts at a multiple of 64, after the 10 bytes that precede the header.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return bytes.append(header).append(data.data<char>(), data.bytes().size());
}

// As the type U, or as S if one is not UTF-8.
std::string EncodeStrings(const Tensor& strings) {
  const Tensor text = StringsToText(strings);
  const int64_t width = text.extents().back();
  Tensor codes(DType::kU32, text.extents());
  for (int64_t i = 0; i < strings.count(); ++i) {
    const llvm::UTF8* from = text.data<llvm::UTF8>() + i * width;
    llvm::UTF32* to = codes.mutable_data<llvm::UTF32>() + i * width;
    if (llvm::ConvertUTF8toUTF32(&from, from + width, &to, to + width, llvm::strictConversion) !=
        llvm::conversionOK) {
      return WithHeader(std::format("|S{}", width), strings.extents(), text);
    }
  }
  return WithHeader(std::format("<U{}", width), strings.extents(), codes);
}

// One entry of a zip file's central directory.
struct ZipEntry {
  std::string_view name;
  uint64_t method, checksum, size, stored_size, offset;
};

// Reads the entry at `position`, and moves past it.
ZipEntry ReadZipEntry(std::string_view zip, uint64_t& position) {
  auto field = [&](uint64_t offset, size_t size) {
    return LittleEndian(zip, position + offset, size);
  };
  ZipEntry entry{.name = Part(zip, position + 46, field(28, 2)),
                 .method = field(10, 2),
                 .checksum = field(16, 4),
                 .size = field(24, 4),
                 .stored_size = field(20, 4),
                 .offset = field(42, 4)};
  position += 46 + entry.name.size() + field(30, 2) + field(32, 2);
  return entry;
}

std::string Extract(std::string_view zip, const ZipEntry& entry) {
  constexpr uint64_t kStored = 0;
  constexpr uint64_t kDeflated = 8;
  constexpr uint64_t kBestDeflateRatio = 1032;
  const uint64_t header =
      30 + LittleEndian(zip, entry.offset + 26, 2) + LittleEndian(zip, entry.offset + 28, 2);
  std::string content(Part(zip, entry.offset + header, entry.stored_size));
  if (entry.method != kStored && entry.method != kDeflated) {
    throw UserError("it is compressed in a way that NumPy does not use");
  }
  if (entry.method == kDeflated && entry.size <= content.size() * kBestDeflateRatio) {
    // zlib wants its own header and checksum around the stream. It complains of the checksum only
    // when all is inflated, and the archive's CRC stands in for it.
    const std::string wrapped = "\x78\x9c" + content;
    size_t size = entry.size;
    content.assign(size, 0);
    llvm::consumeError(llvm::compression::zlib::decompress(
        llvm::arrayRefFromStringRef(wrapped), reinterpret_cast<uint8_t*>(content.data()), size));
  }
  if (llvm::crc32(llvm::arrayRefFromStringRef(content)) != entry.checksum) {
    throw UserError("it is damaged");
  }
  return content;
}

// One of NumPy's own types that holds every value of `dtype`.
DType NumPyType(DType dtype) {
  if (dtype == DType::kBF16 || (IsFloat(dtype) && ByteSize(dtype) == 1)) return DType::kF32;
  if (BitWidth(dtype) >= 8) return dtype;
  return dtype == DType::kI4 || dtype == DType::kI2 ? DType::kI8 : DType::kU8;
}

Tensor Converted(const Tensor& tensor, DType to) {
  std::vector<double> values(tensor.count());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = tensor.DoubleAt(i);
  return Tensor::FromDoubles(to, tensor.extents(), values);
}

}  // namespace

Tensor FromNumPyType(const Tensor& tensor, DType wanted) {
  if (tensor.dtype() == wanted || tensor.dtype() != NumPyType(wanted)) return tensor;
  const Tensor narrow = Converted(tensor, wanted);
  return SameBits(Converted(narrow, tensor.dtype()), tensor) ? narrow : tensor;
}

Tensor DecodeNpy(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw UserError("this is not a NumPy .npy file");
  const size_t length_size = LittleEndian(bytes, 6, 1) == 1 ? 2 : 4;
  const std::string_view header = Part(bytes, 8 + length_size, LittleEndian(bytes, 8, length_size));
  const std::string_view data = bytes.substr(8 + length_size + header.size());
  const llvm::StringRef descr = HeaderValue(header, "descr", "'([^']*)'");
  const std::vector<int64_t> extents =
      ParseExtents(HeaderValue(header, "shape", R"(\(([0-9, L]*)\))"));
  const Tensor tensor = DecodeElements(descr, extents, data);
  if (HeaderValue(header, "fortran_order", "(True|False)") == "False") return tensor;
  std::vector<int64_t> strides(extents.size(), 1);
  for (size_t i = 1; i < extents.size(); ++i) strides[i] = strides[i - 1] * extents[i - 1];
  return tensor.Strided(extents, strides, 0);
}

std::vector<NamedTensor> DecodeNpz(std::string_view bytes) {
  // Beyond this, Python's zipfile moves sizes and offsets to the zip64 extension.
  if (bytes.size() > INT32_MAX) throw UserError("a .npz file is limited to 2 GiB; use .npy files");
  const size_t end = bytes.rfind("PK\5\6");
  if (end == std::string_view::npos) {
    throw UserError("this is not a NumPy .npz file, or it is truncated");
  }
  std::vector<NamedTensor> arrays;
  uint64_t position = LittleEndian(bytes, end + 16, 4);
  for (uint64_t left = LittleEndian(bytes, end + 10, 2); left > 0; --left) {
    const ZipEntry entry = ReadZipEntry(bytes, position);
    llvm::StringRef name = entry.name;
    name.consume_back(".npy");
    try {
      if (entry.size > INT32_MAX) throw UserError("it is over 2 GiB; use a .npy file");
      arrays.push_back({name.str(), DecodeNpy(Extract(bytes, entry))});
    } catch (const UserError& error) {
      throw UserError("array {}: {}", Quote(name), error.what());
    }
  }
  return arrays;
}

std::string EncodeNpy(const Tensor& tensor) {
  if (tensor.dtype() == DType::kString) return EncodeStrings(tensor);
  if (const DType wide = NumPyType(tensor.dtype()); wide != tensor.dtype()) {
    return EncodeNpy(Converted(tensor, wide));
  }
  const auto* type =
      std::ranges::find(kTypeCodes, tensor.dtype(), &std::pair<std::string_view, DType>::second);
  return WithHeader((ByteSize(tensor.dtype()) == 1 ? "|" : "<") + std::string(type->first),
                    tensor.extents(), tensor);
}

}  // namespace sylvite

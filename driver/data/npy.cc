#include "driver/data/npy.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Regex.h>
#include <miniz/miniz.h>

#include <algorithm>
#include <cstring>
#include <memory>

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

// The string grows with the data, since a damaged archive can claim any size.
std::string Extract(mz_zip_archive& zip, mz_uint index) {
  const auto append = [](void* to, mz_uint64 /*offset*/, const void* data, size_t bytes) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), bytes);
    return bytes;
  };
  std::string content;
  if (mz_zip_reader_extract_to_callback(&zip, index, append, &content, 0) != 0) return content;
  if (mz_zip_get_last_error(&zip) != MZ_ZIP_UNSUPPORTED_METHOD) throw UserError("it is damaged");
  throw UserError("it is compressed in a way that NumPy does not use");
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
  mz_zip_archive zip = {};
  if (mz_zip_reader_init_mem(&zip, bytes.data(), bytes.size(), 0) == 0) {
    throw UserError("this is not a NumPy .npz file, or it is truncated");
  }
  const std::unique_ptr<mz_zip_archive, decltype(&mz_zip_reader_end)> closer(&zip,
                                                                             mz_zip_reader_end);
  std::vector<NamedTensor> arrays;
  for (mz_uint index = 0; index < mz_zip_reader_get_num_files(&zip); ++index) {
    std::vector<char> file(mz_zip_reader_get_filename(&zip, index, nullptr, 0));
    mz_zip_reader_get_filename(&zip, index, file.data(), file.size());
    llvm::StringRef name = file.data();
    name.consume_back(".npy");
    try {
      arrays.push_back({name.str(), DecodeNpy(Extract(zip, index))});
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

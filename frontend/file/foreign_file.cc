#include "frontend/file/foreign_file.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace sylvite {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr std::string_view kPickle =
    "a Python pickle, such as a PyTorch checkpoint; export the model to ONNX";
constexpr std::string_view kTextForm = "ONNX's text form; give the file the extension .onnxtxt";

constexpr Signature kSignatures[] = {
    {0, "PK\3\4",
     "a zip archive, such as a PyTorch or Keras checkpoint; unpack it, or export the model to "
     "ONNX"},
    {0, "\x80\2", kPickle},
    {0, "\x80\3", kPickle},
    {0, "\x80\4", kPickle},
    {0, "\x80\5", kPickle},
    {0, "\x89HDF", "an HDF5 file, such as a Keras checkpoint; export the model to ONNX"},
    {0, "GGUF", "a GGUF file, which holds weights and no graph; export the model to ONNX"},
    {4, "\0\0\0\0{"sv,
     "a safetensors file, which holds weights and no graph; export the model to ONNX"},
    {4, "TFL3", "a TensorFlow Lite model; convert it to ONNX"},
    {4, "ORTM", "in ONNX Runtime's own format; use the .onnx file that it was made from"},
    {0, "\x1f\x8b", "compressed with gzip; unpack it"},
    {0, "\x93NUMPY", "a NumPy array"},
    {0, "{", "JSON; ONNX's binary form is needed, as onnx.save writes it to a .onnx file"},
    {0, "ir_version:",
     "protobuf's text form; the binary form is needed, as onnx.save writes it to a .onnx file"},
    {0, "<ir_version", kTextForm},
    {0, "<\n", kTextForm},
};

}  // namespace

std::optional<std::string_view> DescribePlaceholder(std::string_view start) {
  if (start.starts_with("version https://git-lfs")) {
    return "a Git LFS pointer; `git lfs pull` fetches the real file";
  }
  std::string text(start.substr(0, kTellingBytes));
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF \t\r\n"));
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text.starts_with("<!doctype html") || text.starts_with("<html") ||
      text.starts_with("<?xml")) {
    return "a web page or other XML; download the raw file, and not the page that shows it";
  }
  return std::nullopt;
}

std::optional<std::string_view> DescribeForeignModel(std::string_view start) {
  for (const auto& [offset, bytes, description] : kSignatures) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) return description;
  }
  return DescribePlaceholder(start);
}

}  // namespace sylvite

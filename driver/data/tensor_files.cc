#include "driver/data/tensor_files.h"

#include <algorithm>
#include <map>

#include "driver/data/npy.h"
#include "driver/data/picture.h"
#include "frontend/file/foreign_file.h"
#include "frontend/file/tensor_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/quote.h"
#include "targets/library/c_names.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

bool IsTensor(const Slot& slot) { return !slot.is_optional && !slot.is_sequence && !slot.is_map; }

std::vector<std::string> NamesOf(const auto& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

NamedValue MapFromArrays(const std::vector<NamedTensor>& arrays) {
  NamedValue map;
  for (const std::string_view name : {"keys", "values"}) {
    const auto found = std::ranges::find(arrays, name, &NamedTensor::name);
    if (found == arrays.end()) {
      throw UserError("a map must be a .pb, or a .npz with the arrays keys and values");
    }
    map.tensors.push_back(found->tensor);
  }
  return map;
}

// A file's values. The arrays of a NumPy file are one value if a sequence is wanted.
std::vector<NamedValue> ReadValues(const fs::path& path, Container container) {
  const std::string bytes = ReadFile(path), extension = ExtensionOf(path);
  try {
    if (const auto placeholder = DescribePlaceholder(bytes)) {
      throw UserError("this is {}", *placeholder);
    }
    if (extension == ".pb") return {DecodeValueProto(bytes, container, path)};
    if (container.is_map) {
      return {MapFromArrays(extension == ".npz" ? DecodeNpz(bytes) : std::vector<NamedTensor>())};
    }
    if (extension == ".npy" && container.is_sequence) {
      throw UserError("a sequence must be a .pb, or a .npz with an array for each tensor");
    }
    if (extension == ".npy") return {{"", {DecodeNpy(bytes)}}};
    if (IsPicture(path)) throw UserError("a picture is only for an input that --camera names");
    if (extension != ".npz") throw UserError("a tensor file must be a .npy, .npz or .pb");
    std::vector<NamedValue> values(container.is_sequence ? 1 : 0);
    for (const auto& [name, tensor] : DecodeNpz(bytes)) {
      if (!container.is_sequence) values.push_back({name});
      values.back().tensors.push_back(tensor);
    }
    return values;
  } catch (const UserError& error) {
    throw UserError("{}: {}", path.string(), error.what());
  }
}

// The file's only value, or else the one called `name`.
NamedValue Pick(const std::vector<NamedValue>& values, const std::string& name,
                const fs::path& path) {
  for (const NamedValue& value : values) {
    if (values.size() == 1 || value.name == name) return {name, value.tensors, value.present};
  }
  throw UserError("{}: it has no array {}, only: {}", path.string(), Quote(name),
                  ListNames(values));
}

// The values of one --input, each with the name of the input that it is meant for.
std::vector<NamedValue> ReadArgument(const std::string& argument, const std::vector<Slot>& slots,
                                     const std::map<std::string, Camera>& cameras) {
  // Both a name and a path may hold '=', so the longest name that fits decides.
  const Slot* named = nullptr;
  for (const Slot& slot : slots) {
    if (argument.starts_with(slot.name + "=") &&
        (named == nullptr || slot.name.size() > named->name.size())) {
      named = &slot;
    }
  }
  std::error_code ignored;
  if (const size_t equals = argument.find('=');
      named == nullptr && equals != std::string::npos && !fs::exists(argument, ignored)) {
    throw UserError("there is no input {}; the model's inputs are: {}",
                    Quote(argument.substr(0, equals)), ListNames(slots));
  }
  const std::string path = named != nullptr ? argument.substr(named->name.size() + 1) : argument;
  if (named == nullptr && slots.size() == 1) named = slots.data();
  if (named != nullptr && cameras.contains(named->name) && IsPicture(path))
    return {{named->name, {ReadPictureAsFrame(path, cameras.at(named->name))}}};
  const std::vector<NamedValue> values = ReadValues(path, named != nullptr ? *named : Slot());
  if (named == nullptr) {
    for (const NamedValue& value : values) {
      if (std::ranges::count(slots, value.name, &Slot::name) == 0) {
        throw UserError("{}: its tensor {} has no input's name; use --input NAME=FILE with: {}",
                        path, Quote(value.name), ListNames(slots));
      }
    }
    return values;
  }
  return {Pick(values, named->name, path)};
}

}  // namespace

std::vector<NamedValue> ReadDataSet(const fs::path& folder, std::string_view kind,
                                    const std::vector<Slot>& slots) {
  auto path_of = [&](size_t index) { return folder / std::format("{}_{}.pb", kind, index); };
  if (!fs::is_directory(folder)) throw UserError("{}: there is no such folder", folder.string());
  if (fs::exists(path_of(slots.size()))) {
    throw UserError("{}: one file too many; the model's {}s are: {}",
                    path_of(slots.size()).string(), kind, ListNames(slots));
  }
  std::vector<NamedValue> files;
  for (size_t i = 0; i < slots.size(); ++i) files.push_back(ReadValues(path_of(i), slots[i])[0]);
  const bool by_name = std::ranges::is_permutation(NamesOf(files), NamesOf(slots)) &&
                       std::ranges::all_of(slots, IsTensor);
  std::vector<NamedValue> values;
  for (size_t i = 0; i < slots.size(); ++i) {
    const bool is_elsewhere = by_name && files[i].name != slots[i].name;
    values.push_back(is_elsewhere ? *std::ranges::find(files, slots[i].name, &NamedValue::name)
                                  : files[i]);
  }
  return values;
}

std::map<std::string, Tensor> ReadInnerValues(const fs::path& folder) {
  std::map<std::string, Tensor> values;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const fs::path& path = file.path();
    if (!path.filename().string().starts_with("inner")) continue;
    for (const NamedValue& value : ReadValues(path, {})) {
      if (value.name.empty()) {
        throw UserError("{}: an inner value needs its name, which a .npz or a .pb can hold",
                        path.string());
      }
      if (!values.emplace(value.name, value.tensors[0]).second) {
        throw UserError("{}: inner value {} is given twice", folder.string(), Quote(value.name));
      }
    }
  }
  return values;
}

std::vector<NamedValue> ReadNamedInputs(const std::vector<std::string>& arguments,
                                        const std::vector<Slot>& slots,
                                        const std::map<std::string, Camera>& cameras) {
  std::map<std::string, NamedValue> given;
  for (const std::string& argument : arguments) {
    for (const NamedValue& value : ReadArgument(argument, slots, cameras)) {
      if (!given.emplace(value.name, value).second) {
        throw UserError("input {} is given twice", Quote(value.name));
      }
    }
  }
  std::vector<NamedValue> values;
  for (const Slot& slot : slots) {
    if (slot.is_optional || slot.is_state) given.emplace(slot.name, NamedValue{.present = false});
    if (!given.contains(slot.name)) {
      throw UserError("input {} is not given; use --input NAME=FILE or --data DIR for: {}",
                      Quote(slot.name), ListNames(slots));
    }
    values.push_back(given.at(slot.name));
  }
  return values;
}

Tensor ReadTensorFor(const std::string& name, const fs::path& path) {
  return Pick(ReadValues(path, {}), name, path).tensors[0];
}

std::vector<fs::path> WriteOutputs(const std::vector<NamedValue>& outputs,
                                   const std::vector<Slot>& slots, const fs::path& folder,
                                   OutputFormat format) {
  const std::vector<std::string> stems = CIdentifiers(NamesOf(slots));
  std::vector<fs::path> paths;
  std::vector<std::string> contents;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (const bool numbered = format == OutputFormat::kDataSet; numbered || !IsTensor(slots[i])) {
      paths.push_back(folder / (numbered ? std::format("output_{}.pb", i) : stems[i] + ".pb"));
      contents.push_back(EncodeValueProto(outputs[i], slots[i]));
    } else {
      paths.push_back(folder / (stems[i] + ".npy"));
      contents.push_back(EncodeNpy(outputs[i].tensors[0]));
    }
  }
  std::vector<FileContents> files;
  for (size_t i = 0; i < paths.size(); ++i) files.push_back({paths[i], contents[i]});
  WriteFiles(files);
  return paths;
}

}  // namespace sylvite

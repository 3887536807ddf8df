#include "driver/tensor_files.h"

#include <algorithm>
#include <map>

#include "driver/npy.h"
#include "frontend/tensor_file.h"
#include "ir/error.h"
#include "ir/quote.h"
#include "targets/c_names.h"
#include "targets/files.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> NamesOf(const auto& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

std::string ListNames(const auto& items) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ", ") + Quote(item.name);
  return list.empty() ? "none" : list;
}

std::vector<NamedTensor> ReadTensors(const fs::path& path) {
  const std::string bytes = ReadFile(path);
  try {
    if (path.extension() == ".npy") return {{"", DecodeNpy(bytes)}};
    if (path.extension() == ".npz") return DecodeNpz(bytes);
    if (path.extension() == ".pb") return {DecodeTensorProto(bytes, path.parent_path())};
    throw UserError("a tensor file must be a .npy, .npz or .pb");
  } catch (const UserError& error) {
    throw UserError("{}: {}", path.string(), error.what());
  }
}

// The tensors of one --input, each with the name of the input that it is meant for.
std::vector<NamedTensor> ReadArgument(const std::string& argument, const std::vector<Port>& ports) {
  // Both a name and a path may hold '=', so the longest name that fits decides.
  const Port* named = nullptr;
  for (const Port& port : ports) {
    if (argument.starts_with(port.name + "=") &&
        (named == nullptr || port.name.size() > named->name.size())) {
      named = &port;
    }
  }
  std::error_code ignored;
  if (const size_t equals = argument.find('=');
      named == nullptr && equals != std::string::npos && !fs::exists(argument, ignored)) {
    throw UserError("there is no input {}; the model's inputs are: {}",
                    Quote(argument.substr(0, equals)), ListNames(ports));
  }
  const std::string path = named != nullptr ? argument.substr(named->name.size() + 1) : argument;
  const std::vector<NamedTensor> tensors = ReadTensors(path);
  if (named == nullptr && ports.size() == 1) named = ports.data();
  if (named == nullptr) {
    for (const NamedTensor& tensor : tensors) {
      if (std::ranges::count(ports, tensor.name, &Port::name) == 0) {
        throw UserError("{}: its tensor {} has no input's name; use --input NAME=FILE with: {}",
                        path, Quote(tensor.name), ListNames(ports));
      }
    }
    return tensors;
  }
  for (const NamedTensor& tensor : tensors) {
    if (tensors.size() == 1 || tensor.name == named->name) return {{named->name, tensor.tensor}};
  }
  throw UserError("{}: it has no array {}, only: {}", path, Quote(named->name), ListNames(tensors));
}

}  // namespace

std::vector<Tensor> ReadDataSet(const fs::path& folder, std::string_view kind,
                                const std::vector<Port>& ports) {
  auto path_of = [&](size_t index) { return folder / std::format("{}_{}.pb", kind, index); };
  if (!fs::is_directory(folder)) throw UserError("{}: there is no such folder", folder.string());
  if (fs::exists(path_of(ports.size()))) {
    throw UserError("{}: one file too many; the model's {}s are: {}",
                    path_of(ports.size()).string(), kind, ListNames(ports));
  }
  std::vector<NamedTensor> files;
  for (size_t i = 0; i < ports.size(); ++i) files.push_back(ReadTensors(path_of(i))[0]);
  const bool by_name = std::ranges::is_permutation(NamesOf(files), NamesOf(ports));
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < ports.size(); ++i) {
    const bool is_elsewhere = by_name && files[i].name != ports[i].name;
    tensors.push_back(is_elsewhere
                          ? std::ranges::find(files, ports[i].name, &NamedTensor::name)->tensor
                          : files[i].tensor);
  }
  return tensors;
}

std::vector<Tensor> ReadNamedInputs(const std::vector<std::string>& arguments,
                                    const std::vector<Port>& ports) {
  std::map<std::string, Tensor> given;
  for (const std::string& argument : arguments) {
    for (const auto& [name, tensor] : ReadArgument(argument, ports)) {
      if (!given.emplace(name, tensor).second) {
        throw UserError("input {} is given twice", Quote(name));
      }
    }
  }
  std::vector<Tensor> tensors;
  for (const Port& port : ports) {
    if (!given.contains(port.name)) {
      throw UserError("input {} is not given; use --input NAME=FILE or --data DIR for: {}",
                      Quote(port.name), ListNames(ports));
    }
    tensors.push_back(given.at(port.name));
  }
  return tensors;
}

std::vector<fs::path> WriteOutputs(const std::vector<Tensor>& outputs,
                                   const std::vector<Port>& ports, const fs::path& folder,
                                   OutputFormat format) {
  const std::vector<std::string> stems = CIdentifiers(NamesOf(ports));
  std::vector<fs::path> paths;
  std::vector<std::string> contents;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (format == OutputFormat::kDataSet) {
      paths.push_back(folder / std::format("output_{}.pb", i));
      contents.push_back(EncodeTensorProto({ports[i].name, outputs[i]}));
    } else {
      paths.push_back(folder / (stems[i] + ".npy"));
      contents.push_back(EncodeNpy(outputs[i]));
    }
  }
  std::vector<FileContents> files;
  for (size_t i = 0; i < paths.size(); ++i) files.push_back({paths[i], contents[i]});
  WriteFiles(files);
  return paths;
}

}  // namespace sylvite

#include "driver/commands/onnx_runtime.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "driver/commands/case_folder.h"
#include "driver/data/tensor_files.h"
#include "llvm/ADT/StringRef.h"
#include "support/error.h"
#include "support/process.h"

namespace sylvite {
namespace {

using Json = nlohmann::json;

Json Ask(const std::string& python, const std::filesystem::path& folder, const std::string& model,
         const Json& request) {
  // With -P, a file in the user's folder cannot stand in for a module.
  const ProcessResult result =
      RunProcess({python, "-P", "-m", "sylvite._onnx_runtime", folder, model},
                 request.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (result.status != 0) throw UserError("{}", llvm::StringRef(result.err).trim().str());
  return Json::parse(ReadFile(folder / "answer.json"));
}

}  // namespace

OnnxRuntime::OnnxRuntime() {
  // The wheel's command sets this to its own interpreter.
  const char* python = std::getenv("SYLVITE_PYTHON");
  if (python == nullptr) {
    throw UserError(
        "check needs ONNX Runtime, so use the command that the wheel installs: "
        "pip install 'sylvite[check]'");
  }
  python_ = python;
}

void OnnxRuntime::Feed(const NamedValue& value, const Slot& slot) {
  folder_.Write(std::format("feed_{}.pb", fed_.size()), EncodeValueProto(value, slot));
  fed_.push_back(slot.name);
}

OnnxRuntime::Answer OnnxRuntime::Run(const std::string& model, const std::vector<Slot>& outputs,
                                     const std::vector<std::string>& selections, int threads) {
  // The selections come first among the outputs, and state follows them.
  std::vector<std::string> names = selections;
  for (size_t i = names.size(); i < outputs.size(); ++i) names.push_back(outputs[i].name);
  const Json answer = Ask(python_, folder_ / "", model,
                          {{"inputs", fed_}, {"outputs", names}, {"threads", threads}});
  return {answer["version"], answer["ms"],
          ReadDataSet(case_folder() / kFirstDataSet, "output", outputs)};
}

std::map<std::string, Tensor> OnnxRuntime::InnerValues(const std::vector<std::string>& names) {
  Ask(python_, folder_ / "", "", {{"inputs", fed_}, {"inner", names}});
  return ReadInnerValues(case_folder() / kFirstDataSet);
}

}  // namespace sylvite

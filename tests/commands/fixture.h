#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "frontend/file/tensor_file.h"
#include "frontend/testing.h"
#include "support/files.h"
#include "tests/commands/sylvite_process.h"

namespace sylvite {

inline constexpr char kSubtract[] = R"(
    g (float[n] a, float[n] b) => (float[n] "../y") { "../y" = Sub(a, b) })";

// Runs the compiler on files in a folder of its own.
class Commands : public testing::Test {
 protected:
  std::string Path(const std::string& name) const { return folder_ / name; }

  std::string Save(const std::string& name, const std::string& bytes) const {
    WriteFiles({{Path(name), bytes}});
    return Path(name);
  }

  std::string SaveProto(const std::string& name, const std::string& tensor,
                        const std::string& inner_name = "") const {
    return Save(name, EncodeTensorProto({inner_name, ParseTensor(tensor)}));
  }

  // Its one data set computes {5, 7} - {1, 2}.
  std::string SaveCase(const std::string& name, const std::string& expected = "float[2] {4,5}") {
    Save(name + "/model.onnx", SerializeModel(kSubtract));
    SaveProto(name + "/test_data_set_0/input_0.pb", "float[2] {5,7}");
    SaveProto(name + "/test_data_set_0/input_1.pb", "float[2] {1,2}");
    SaveProto(name + "/test_data_set_0/output_0.pb", expected);
    return Path(name);
  }

  std::vector<std::string> Files(const std::string& name) const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(Path(name))) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  static std::string Succeeds(const std::vector<std::string>& arguments) {
    const ProcessResult outcome = RunSylvite(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }

  static ProcessResult Fails(int status, const std::vector<std::string>& arguments) {
    ProcessResult outcome = RunSylvite(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return outcome;
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace sylvite

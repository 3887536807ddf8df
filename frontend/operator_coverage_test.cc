#include <gtest/gtest.h>
#include <onnx/defs/schema.h>

#include "frontend/file/function_body.h"
#include "frontend/operators.h"

namespace sylvite {
namespace {

TEST(OperatorCoverage, EveryStandardOperatorHasARowOrABodyAtEveryOpset) {
  const int newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  int checked = 0;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    const std::string& name = schema.Name();
    if (!schema.domain().empty() || name == "ImageDecoder") continue;
    for (int opset = 1; opset <= newest; ++opset) {
      if (onnx::OpSchemaRegistry::Schema(name, opset) == nullptr) continue;
      ++checked;
      EXPECT_TRUE(FindImporter(name, opset) != nullptr || HasFunctionBody("", name, opset))
          << name << " at opset " << opset;
    }
  }
  EXPECT_GT(checked, 3000);
}

TEST(OperatorCoverage, NoRowHidesAnother) {
  for (const OperatorRow& row : OperatorTable()) {
    for (int64_t opset = row.first_opset; opset <= row.last_opset; ++opset) {
      EXPECT_EQ(FindImporter(row.name, opset), &row.importer) << row.name << " at opset " << opset;
    }
  }
}

}  // namespace
}  // namespace sylvite

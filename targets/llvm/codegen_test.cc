#include "targets/llvm/codegen.h"

#include "gmock/gmock.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "support/error.h"

namespace sylvite {
namespace {

MachineCode Assemble(std::string_view text, const Target& target) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(text, error, context);
  Retarget(*module, target, FeatureLevel::kTarget);
  return EmitCode(*module, target, CodeFormat::kAssembly);
}

TEST(Codegen, CountsALeafsFrame) {
  for (const Target& target : AllTargets()) {
    const MachineCode code = Assemble(R"(
      define void @f() {
        %slot = alloca [96 x i8]
        store volatile i8 0, ptr %slot
        ret void
      })",
                                      target);
    EXPECT_GE(code.stack_bytes, 96) << target.name;
    EXPECT_LE(code.stack_bytes, 128) << target.name;
  }
}

TEST(Codegen, CountsTheDeepestChainOfCallsAlone) {
  for (const Target& target : AllTargets()) {
    const MachineCode code = Assemble(R"(
      @table = constant ptr @through_pointer
      define internal void @through_pointer(i32 %unused) {
        %slot = alloca [1000 x i8]
        store volatile i8 0, ptr %slot
        ret void
      }
      define internal void @direct() {
        %slot = alloca [800 x i8]
        store volatile i8 0, ptr %slot
        ret void
      }
      define void @f(ptr %callee) {
        %slot = alloca [200 x i8]
        call void @direct()
        call void %callee(i32 0)
        store volatile i8 0, ptr %slot
        ret void
      })",
                                      target);
    EXPECT_GE(code.stack_bytes, 1200) << target.name;
    EXPECT_LE(code.stack_bytes, 1300) << target.name;
  }
}

TEST(Codegen, RefusesRecursion) {
  EXPECT_THROW(Assemble("define void @f() { call void @f() ret void }", AllTargets().front()),
               InternalError);
}

TEST(Codegen, CountsSpiltRiscVVectors) {
  const MachineCode code = Assemble(R"(
    declare void @clobber()
    define void @f(ptr %p) {
      %four_registers = load volatile <16 x float>, ptr %p
      call void @clobber()
      store volatile <16 x float> %four_registers, ptr %p
      ret void
    })",
                                    *FindTarget("rv64gcv"));
  EXPECT_GT(code.stack_bytes, 4 * kStackVlen / 8);
}

TEST(Codegen, NeverFusesAMultiplyAndAnAdd) {
  for (const Target& target : AllTargets()) {
    const MachineCode code = Assemble(R"(
      define float @f(float %a, float %b, float %c) {
        %product = fmul float %a, %b
        %sum = fadd float %product, %c
        ret float %sum
      })",
                                      target);
    // VFP's vmla rounds the product too.
    EXPECT_THAT(code.bytes, testing::ContainsRegex("mul|vmla"));
    EXPECT_THAT(code.bytes, testing::Not(testing::ContainsRegex("fmadd|vfma")));
  }
}

}  // namespace
}  // namespace sylvite

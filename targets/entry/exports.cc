#include "targets/entry/exports.h"

#include <array>
#include <vector>

#include "llvm/IR/Module.h"
#include "support/error.h"
#include "targets/entry/runtime_layout.h"
#include "targets/entry/writer.h"
#include "targets/library/c_types.h"
#include "targets/library/cpu_needs.h"

namespace sylvite {
namespace {

// The pointers at the start of a SylviteVariant (runtime/call.h).
enum VariantMember : uint8_t { kTargetName, kPrepare, kRun };

// Writes each struct member by member, as sylvite.h declares it. LLVM pads them as C does.
class Exports {
 public:
  Exports(llvm::Module& module, const Signature& signature)
      : module_(module), signature_(signature), builder_(module.getContext()) {}

  void Emit(const std::string& targets, const std::vector<TargetEntry>& entries) {
    llvm::Type* pointer = builder_.getPtrTy();
    llvm::Type* i32 = builder_.getInt32Ty();
    llvm::Function* measure = Declare("_workspace_bytes", SizeType(), {pointer, i32});
    llvm::Function* run = Declare("_run", i32, {pointer, pointer, pointer});
    llvm::GlobalVariable* model = Describe(targets, measure, run);
    llvm::GlobalVariable* variants = Variants(entries);
    const auto chosen = [&](VariantMember member) {
      llvm::Value* variant =
          builder_.CreateCall(module_.getFunction("SylviteBestVariant"), {variants});
      return builder_.CreateLoad(pointer, builder_.CreateConstGEP1_64(pointer, variant, member));
    };

    Begin(measure);
    llvm::Value* threads = builder_.CreateSExt(measure->getArg(1), builder_.getInt64Ty());
    ReturnCall("SylviteMeasure", {measure->getArg(0), threads, model, chosen(kPrepare)});

    Begin(run);
    ReturnCall("SylviteRun", {run->getArg(0), run->getArg(1), run->getArg(2), model, chosen(kRun)});

    Begin(Declare("_target", pointer, {}));
    builder_.CreateRet(chosen(kTargetName));
  }

 private:
  // The last is for a CPU that runs no target, on which the workspace can still be measured.
  llvm::GlobalVariable* Variants(const std::vector<TargetEntry>& entries) {
    std::vector<llvm::Constant*> variants;
    const auto add = [&](llvm::Constant* name, llvm::Constant* prepare, llvm::Constant* run,
                         const CpuNeeds& needs) {
      variants.push_back(llvm::ConstantStruct::getAnon(
          {name, prepare, run, llvm::ConstantDataArray::get(module_.getContext(), needs.words)}));
    };
    for (const auto& [target, functions] : entries) {
      add(Text(std::string(target->name)), functions.prepare, functions.run, NeedsOf(*target));
    }
    llvm::Constant* null = llvm::ConstantPointerNull::get(builder_.getPtrTy());
    add(null, entries.back().functions.prepare, null, {});
    return Struct(variants);
  }

  llvm::Function* Declare(const char* suffix, llvm::Type* result,
                          llvm::ArrayRef<llvm::Type*> parameters) {
    auto* function =
        llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                               llvm::Function::ExternalLinkage, signature_.name + suffix, module_);
    function->setDoesNotThrow();
    return function;
  }

  void Begin(llvm::Function* function) {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", function));
  }

  void ReturnCall(const char* callee, llvm::ArrayRef<llvm::Value*> arguments) {
    builder_.CreateRet(builder_.CreateCall(module_.getFunction(callee), arguments));
  }

  llvm::Constant* Word(int64_t value) { return builder_.getInt64(value); }
  llvm::IntegerType* SizeType() { return builder_.getIntPtrTy(module_.getDataLayout()); }
  llvm::Constant* Size(int64_t value) { return llvm::ConstantInt::get(SizeType(), value); }
  llvm::Constant* Text(const std::string& text) { return StringConstant(module_, text); }

  llvm::GlobalVariable* Data(llvm::Constant* value) {
    auto* data = new llvm::GlobalVariable(module_, value->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::PrivateLinkage, value, "data");
    data->setAlignment(llvm::Align(8));
    return data;
  }

  // Serves for arrays too.
  llvm::GlobalVariable* Struct(llvm::ArrayRef<llvm::Constant*> members) {
    return Data(llvm::ConstantStruct::getAnon(module_.getContext(), members));
  }

  llvm::Constant* DescribePort(const TensorField& field, sylvite_role role) {
    std::vector<llvm::Constant*> extents;
    for (const Dim& extent : field.shape.value_or(Shape())) {
      extents.push_back(
          Word(extent.constant() ? *extent.constant() : -1 - int64_t(signature_.IndexOf(extent))));
    }
    return Struct({Text(field.name), Size(field.offset),
                   builder_.getInt32(field.shape ? SYLVITE_FIELD_POINTER : SYLVITE_FIELD_TENSOR),
                   builder_.getInt32(CTypeOf(field.dtype).code),
                   builder_.getInt32(8 * ByteSize(field.dtype)), builder_.getInt32(field.rank),
                   Struct(extents), builder_.getInt32(role)});
  }

  std::vector<llvm::Constant*> Ports(const std::vector<TensorField>& fields, bool of_state) {
    constexpr std::array kRoles = {SYLVITE_ROLE_TENSOR, SYLVITE_ROLE_PRESENT, SYLVITE_ROLE_ELEMENTS,
                                   SYLVITE_ROLE_LAYOUT, SYLVITE_ROLE_TEXT,    SYLVITE_ROLE_FRAME,
                                   SYLVITE_ROLE_PIXELS, SYLVITE_ROLE_CHROMA};
    std::vector<llvm::Constant*> ports;
    for (const TensorField& field : fields) {
      if (field.is_state != of_state) continue;
      const sylvite_role role = kRoles.at(static_cast<size_t>(field.role));
      ports.push_back(DescribePort(field, field.growth ? SYLVITE_ROLE_CACHE : role));
    }
    return ports;
  }

  llvm::Constant* Dimensions() {
    std::vector<llvm::Constant*> dimensions;
    for (const DimensionField& field : signature_.dimensions) {
      const Interval range = field.symbol.range();
      dimensions.push_back(
          Struct({Text(field.name), Size(field.offset), Word(range.min), Word(range.max)}));
    }
    return Struct(dimensions);
  }

  llvm::GlobalVariable* Describe(const std::string& targets, llvm::Function* measure,
                                 llvm::Function* run) {
    auto inputs = Ports(signature_.inputs, /*of_state=*/false);
    if (signature_.state) inputs.push_back(DescribePort(*signature_.state, SYLVITE_ROLE_STATE));
    const auto outputs = Ports(signature_.outputs, /*of_state=*/false);
    const auto states = Ports(signature_.inputs, /*of_state=*/true);
    llvm::GlobalVariable* model = Struct({
        Size(RuntimeConstant(module_, "kSylviteModelBytes")),
        Text(signature_.name),
        Text(targets),
        Size(std::ssize(inputs)),
        Struct(inputs),
        Size(std::ssize(outputs)),
        Struct(outputs),
        Size(std::ssize(signature_.dimensions)),
        Dimensions(),
        Size(signature_.inputs_bytes),
        Size(signature_.outputs_bytes),
        measure,
        run,
        Size(std::ssize(states)),
        Struct(states),
        Size(signature_.reuses_inputs ? 1 : 0),
        Text(SYLVITE_VERSION),
    });
    model->setName(signature_.name + "_model");
    model->setLinkage(llvm::GlobalValue::ExternalLinkage);
    model->setDSOLocal(false);  // In a shared library, the program's copy may take its place.
    return model;
  }

  llvm::Module& module_;
  const Signature& signature_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

void EmitExports(llvm::Module& module, const Signature& signature, const std::string& targets,
                 const std::vector<TargetEntry>& entries) {
  Exports(module, signature).Emit(targets, entries);
}

}  // namespace sylvite

#include "targets/header.h"

#include <algorithm>
#include <format>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "targets/c_names.h"
#include "targets/c_types.h"

namespace sylvite {
namespace {

constexpr std::string_view kTemplate =
    R"(/* The model {0}, compiled by Sylvite for {2}. Do not edit.
 * Tensors are dense and row-major. See sylvite.h for the context and the statuses. */
#ifndef SYLVITE_MODEL_{0}_H
#define SYLVITE_MODEL_{0}_H

#include "sylvite.h"

#ifdef __cplusplus
extern "C" {{
#endif

{3}/* The most stack that a call takes on any thread, apart from the parallel_for's own. */
#define {1}_STACK_BYTES {4}

typedef struct {{
{5}}} {0}_inputs;

typedef struct {{
{6}}} {0}_outputs;

/* The workspace that these inputs' dimensions need, or 0 if the model does not take them.{7} */
size_t {0}_workspace_bytes(const {0}_inputs*, int /* threads */);

/* Outputs must not overlap inputs, each other or the workspace. */
sylvite_status {0}_run(sylvite_context*, const {0}_inputs*, {0}_outputs*);

/* Optional, and needs pthreads. Starts threads for the context, and returns 0 or an errno value. */
int {0}_pool_start(sylvite_context*, int /* threads, counting the caller's */);
void {0}_pool_stop(sylvite_context*);

/* Names, types and an untyped run, for tools and bindings. */
extern const sylvite_model {0}_model;

#ifdef __cplusplus
}}
#endif

#endif
)";

struct Member {
  std::string declaration;
  std::string comment;
};

Member MakeMember(const std::string& type, const Field& field, const std::string& comment) {
  const std::string renamed =
      field.name == field.identifier ? "" : std::format("\"{}\": ", CommentText(field.name));
  return {std::format("{} {};", type, field.identifier), renamed + comment};
}

Member TensorMember(const Signature& signature, const TensorField& field, bool is_input) {
  const CType type = CTypeOf(field.dtype);
  if (!field.shape) {
    return MakeMember("sylvite_tensor", field, std::format("{}, rank {}", type.name, field.rank));
  }
  std::vector<std::string> extents;
  for (const Dim& extent : *field.shape) {
    extents.push_back(extent.constant()
                          ? ToString(extent)
                          : signature.dimensions[signature.IndexOf(extent)].identifier);
  }
  return MakeMember(std::format("{}{}*", is_input ? "const " : "", type.spelling), field,
                    std::format("{} [{}]", type.name, llvm::join(extents, ", ")));
}

std::string Align(std::vector<Member> members) {
  if (members.empty()) members.push_back({"int64_t unused;", "C has no empty structs."});
  size_t width = 0;
  for (const Member& member : members) width = std::max(width, member.declaration.size());
  std::string text;
  for (const Member& member : members) {
    text += std::format("  {:{}} /* {} */\n", member.declaration, width, member.comment);
  }
  return text;
}

}  // namespace

std::string MakeHeader(const Signature& signature, const Target& target, const MemoryPlan& plan,
                       int64_t stack_bytes) {
  std::vector<Member> inputs, outputs;
  for (const TensorField& field : signature.inputs) {
    inputs.push_back(TensorMember(signature, field, /*is_input=*/true));
  }
  for (const DimensionField& field : signature.dimensions) {
    const Interval range = field.symbol.range();
    inputs.push_back(MakeMember("int64_t", field, std::format("{}..{}", range.min, range.max)));
  }
  for (const TensorField& field : signature.outputs) {
    outputs.push_back(TensorMember(signature, field, /*is_input=*/false));
  }

  const std::string upper = llvm::StringRef(signature.name).upper();
  std::string worst_case;
  if (plan.worst_case) {
    worst_case = std::format(
        "/* Enough workspace for any inputs. */\n"
        "#define {}_WORKSPACE_BYTES(threads) ({} + {} * (size_t)(threads))\n",
        upper, ToString(plan.worst_case->tensor_bytes), ToString(plan.worst_case->scratch_bytes));
  }
  const char* caveat =
      plan.demands.empty() ? "" : "\n * Some sizes depend on the data, so a call may ask for more.";
  return std::format(kTemplate, signature.name, upper, target.name, worst_case, stack_bytes,
                     Align(inputs), Align(outputs), caveat);
}

}  // namespace sylvite

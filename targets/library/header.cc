#include "targets/library/header.h"

#include <algorithm>
#include <format>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "runtime/sylvite.h"
#include "targets/library/c_names.h"
#include "targets/library/c_types.h"

namespace sylvite {
namespace {

constexpr std::string_view kTemplate =
    R"(/* The model {0}, compiled by Sylvite {11} for {2}. Do not edit.
 * Tensors are dense and row-major. See sylvite.h for the context and the statuses. */
#ifndef SYLVITE_MODEL_{0}_H
#define SYLVITE_MODEL_{0}_H

#include "sylvite.h"

#ifdef __cplusplus
extern "C" {{
#endif

{3}/* The most stack that a call takes on any thread, apart from the parallel_for's own. */
#define {1}_STACK_BYTES {4}

{8}typedef struct {{
{5}}} {0}_inputs;

typedef struct {{
{6}}} {0}_outputs;

{9}/* The workspace that these inputs' dimensions need, or 0 if the model does not take them.{7} */
size_t {0}_workspace_bytes(const {0}_inputs*, int /* threads */);

/* Outputs must not overlap inputs, each other or the workspace. */
#if defined(__PIC__) && defined(__has_attribute)
#if __has_attribute(__noplt__)
__attribute__((__noplt__)) /* The lazy binder would take more stack than the call itself. */
#endif
#endif
sylvite_status {0}_run(sylvite_context*, const {0}_inputs*, {0}_outputs*);

/* The target whose code this CPU runs, or null if there is none. */
const char* {0}_target(void);

{10}/* Names, types and an untyped run, for tools and bindings. */
extern const sylvite_model {0}_model;

#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr std::string_view kPoolTemplate =
    R"(/* Optional, and needs pthreads. Starts threads for the context, and returns 0 or an errno value. */
int {0}_pool_start(sylvite_context*, int /* threads, counting the caller's */);
void {0}_pool_stop(sylvite_context*);

/* Optional. As {0}_run, but SIGINT stops the call before your own handler gets it. Only one
 * thread at a time may use this. */
sylvite_status {0}_run_interruptibly(sylvite_context*, const {0}_inputs*, {0}_outputs*);

)";

constexpr std::string_view kStateTemplate =
    R"(/* What one call leaves for the next. All zeros is the start, and a failed call changes nothing. */
typedef struct {0}_state {{
{1}}} {0}_state;

)";

constexpr std::string_view kLabelsTemplate =
    R"(/* What each position on the last axis of the output {1} stands for. */
enum {{ {0}_{1}_label_count = {2} }};
static {3} const {0}_{1}_labels[{2}] = {{
{4}}};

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

std::string_view RoleText(Port::Role role, bool is_input) {
  switch (role) {
    case Port::Role::kTensor:
    case Port::Role::kFrame:
      return "";
    case Port::Role::kText:
      return "; UTF-8 strings along the last axis, each up to its first zero";
    case Port::Role::kPresent:
      return is_input ? "; if 0, the value below is ignored, but must be valid memory"
                      : "; if 0, the value below means nothing";
    case Port::Role::kElements:
      return "; a sequence's tensors, end to end";
    case Port::Role::kLayout:
      return "; a sylvite_layout for each of them";
    case Port::Role::kPixels:
      return "; a camera's frame, whose rows start a pitch of bytes apart";
    case Port::Role::kChroma:
      return "; its pairs of U and V, in half as many rows";
  }
  throw InternalError("unknown role");
}

Member StateMember(const Signature& signature, const TensorField& field) {
  const CType type = CTypeOf(field.dtype);
  std::string comment(type.name);
  if (field.growth) comment += std::format("; grows along axis {}", field.growth->axis);
  if (const TensorField* cache = signature.GrowsBy(field)) {
    comment = std::format("0..{}: the entries in use. Lower it to take some back",
                          ToString(cache->shape->at(cache->growth->axis)));
  }
  Member member = MakeMember(std::string(type.spelling), field, comment);
  for (const Dim& extent : *field.shape) {
    member.declaration.insert(member.declaration.size() - 1, '[' + ToString(extent) + ']');
  }
  return member;
}

Member TensorMember(const Signature& signature, const TensorField& field, bool is_input) {
  CType type = CTypeOf(field.dtype);
  if (field.role == Port::Role::kText) type.spelling = type.name = "char";
  const std::string role =
      std::string(RoleText(field.role, is_input)) +
      (is_input && signature.reuses_inputs ? "; the call may write over it" : "");
  if (!field.shape) {
    return MakeMember("sylvite_tensor", field,
                      std::format("{}, rank {}{}{}", type.name,
                                  field.late_shape.empty() ? "" : "up to ", field.rank, role));
  }
  std::vector<std::string> extents;
  for (const Dim& extent : *field.shape) {
    extents.push_back(extent.constant()
                          ? ToString(extent)
                          : signature.dimensions[signature.IndexOf(extent)].identifier);
  }
  const std::string_view pointee =
      field.role == Port::Role::kLayout ? "sylvite_layout" : type.spelling;
  return MakeMember(
      std::format("{}{}*", is_input && !signature.reuses_inputs ? "const " : "", pointee), field,
      std::format("{} [{}]{}", type.name, llvm::join(extents, ", "), role));
}

std::string LabelsText(const Signature& signature, const TensorField& field) {
  std::vector<std::string> literals;
  const auto* integers = std::get_if<Ints>(&field.labels);
  if (integers != nullptr) {
    for (const int64_t label : *integers) {
      literals.push_back(label == INT64_MIN ? "INT64_MIN" : std::to_string(label));
    }
  } else if (const auto* strings = std::get_if<std::vector<std::string>>(&field.labels)) {
    std::ranges::transform(*strings, std::back_inserter(literals), StringLiteral);
  }
  if (literals.empty()) return "";
  return std::format(kLabelsTemplate, signature.name, field.identifier, literals.size(),
                     integers != nullptr ? "int64_t" : "const char*",
                     "    " + llvm::join(literals, ",\n    ") + ",\n");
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

std::string MakeHeader(const Signature& signature, const HeaderFacts& facts) {
  std::vector<Member> inputs, outputs, state;
  for (const TensorField& field : signature.inputs) {
    if (field.is_state) {
      state.push_back(StateMember(signature, field));
    } else if (field.role != Port::Role::kFrame) {
      inputs.push_back(TensorMember(signature, field, /*is_input=*/true));
    }
  }
  for (const DimensionField& field : signature.dimensions) {
    const Interval range = field.symbol.range();
    inputs.push_back(MakeMember("int64_t", field, std::format("{}..{}", range.min, range.max)));
  }
  std::string state_struct;
  if (signature.state) {
    state_struct = std::format(kStateTemplate, signature.name, Align(state));
    inputs.push_back(MakeMember(std::format("struct {}_state*", signature.name), *signature.state,
                                "read, and then updated"));
  }
  std::string labels;
  for (const TensorField& field : signature.outputs) {
    labels += LabelsText(signature, field);
    if (!field.is_state) outputs.push_back(TensorMember(signature, field, /*is_input=*/false));
  }

  const std::string upper = llvm::StringRef(signature.name).upper();
  std::string worst_case;
  if (facts.worst_case) {
    worst_case = std::format(
        "/* Enough workspace for any inputs. */\n"
        "#define {}_WORKSPACE_BYTES(threads) ({} + {} * (size_t)(threads))\n",
        upper, ToString(facts.worst_case->tensor_bytes), ToString(facts.worst_case->scratch_bytes));
  }
  const char* caveat =
      !facts.uses_arena ? "" : "\n * Some sizes depend on the data, so a call may ask for more.";
  return std::format(kTemplate, signature.name, upper, facts.targets, worst_case, facts.stack_bytes,
                     Align(inputs), Align(outputs), caveat, state_struct, labels,
                     facts.has_pool ? std::format(kPoolTemplate, signature.name) : "",
                     SYLVITE_VERSION);
}

}  // namespace sylvite

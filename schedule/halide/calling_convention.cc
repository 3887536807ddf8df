#include "schedule/halide/calling_convention.h"

#include <algorithm>
#include <map>

#include "support/error.h"

namespace sylvite {
namespace {

namespace hl = Halide::Internal;
using Halide::Expr;
using hl::Stmt;

Expr Argument(Halide::Type type, const char* name) { return hl::Variable::make(type, name); }

Expr Element(Halide::Type type, const char* array, int64_t index) {
  return hl::Load::make(type, array, static_cast<int>(index), Halide::Buffer<>(),
                        Halide::Parameter(), hl::const_true(), hl::ModulusRemainder());
}

Expr Advance(const Expr& pointer, const Expr& bytes) {
  return Halide::reinterpret(
      Halide::Handle(), Halide::reinterpret<uint64_t>(pointer) + Halide::cast<uint64_t>(bytes));
}

class Adopter : public hl::IRMutator {
 public:
  Adopter(const Operands& operands, const Scheduled& scheduled, int pointer_bits)
      : has_one_task_(operands.plan().useful_tasks.range().max <= 1) {
    const KernelPlan& plan = operands.plan();
    auto buffer = [&](size_t access) {
      // To Halide a pointer in memory has 64 bits on any target.
      const Expr address = Element(Halide::UInt(pointer_bits), "buffers", plan.buffers[access]);
      return Halide::reinterpret(Halide::Handle(), Halide::cast<uint64_t>(address));
    };
    for (size_t i = 0; i < operands.buffers().size(); ++i) {
      if (operands.buffers()[i].defined())
        hosts_[operands.buffers()[i].name() + ".buffer"] = buffer(i);
    }
    const Access& result = plan.nest.accesses[Nest::kResult];
    hosts_[scheduled.result.name() + ".buffer"] =
        Advance(buffer(Nest::kResult), WideValue(plan, result.offset) * ByteSize(result.dtype));
    for (size_t i = 0; i < scheduled.scratch.size(); ++i) {
      scratch_[scheduled.scratch[i].name()] = {
          Advance(Argument(Halide::Handle(), "scratch"), WideValue(plan, plan.scratch_offsets[i])),
          (plan.scratch_offsets[i + 1] - plan.scratch_offsets[i]).range().max};
    }
  }

  bool has_task_loop() const { return has_task_loop_; }

 private:
  struct Scratch {
    Expr start;
    int64_t most_bytes;
  };

  using IRMutator::visit;

  Expr visit(const hl::Call* op) override {
    if (op->name == hl::Call::buffer_get_host)
      return hosts_.at(op->args[0].as<hl::Variable>()->name);
    if (op->call_type == hl::Call::Extern) throw InternalError("a kernel calls {}", op->name);
    return IRMutator::visit(op);
  }

  Stmt visit(const hl::For* op) override {
    if (op->for_type != hl::ForType::Parallel) return IRMutator::visit(op);
    has_task_loop_ = true;
    if (has_one_task_) {
      return hl::For::make(op->name, op->min, op->extent, hl::ForType::Serial, op->partition_policy,
                           op->device_api, mutate(op->body));
    }
    const Expr trips = Halide::cast<uint64_t>(Halide::max(op->extent, 0));
    auto start_of = [&](int later) {
      const Expr task = Halide::cast<uint64_t>(Argument(Halide::Int(32), "task") + later);
      const Expr tasks = Halide::cast<uint64_t>(Argument(Halide::Int(32), "tasks"));
      return Halide::cast<int32_t>(Halide::div_round_to_zero(trips * task, tasks));
    };
    return hl::For::make(op->name, op->min + start_of(0), start_of(1) - start_of(0),
                         hl::ForType::Serial, op->partition_policy, op->device_api,
                         mutate(op->body));
  }

  Stmt visit(const hl::Allocate* op) override {
    // Zero if it is not static.
    const int64_t bytes = int64_t{op->constant_allocation_size()} * op->type.bytes();
    const auto scratch = scratch_.find(op->name);
    if (scratch == scratch_.end()) {
      if (bytes == 0 || bytes > kMostTileBytes) {
        throw InternalError("the schedule gives {} no place in the scratch", op->name);
      }
      return IRMutator::visit(op);
    }
    Ensure(bytes <= scratch->second.most_bytes && op->padding == 0, "the scratch is too small");
    return hl::LetStmt::make(op->name, scratch->second.start, mutate(op->body));
  }

  Stmt visit(const hl::Free* op) override {
    return scratch_.contains(op->name) ? hl::Evaluate::make(0) : Stmt(op);
  }

  std::map<std::string, Expr> hosts_;
  std::map<std::string, Scratch> scratch_;
  bool has_one_task_, has_task_loop_ = false;
};

}  // namespace

Expr WideValue(const KernelPlan& plan, const Dim& dim) {
  const auto argument = std::ranges::find(plan.arguments, dim);
  if (argument == plan.arguments.end())
    return hl::make_const(Halide::Int(64), dim.constant().value());
  return Element(Halide::Int(64), "arguments", argument - plan.arguments.begin());
}

std::vector<Halide::Argument> KernelArguments() {
  auto scalar = [](const char* name, Halide::Type type) {
    return Halide::Argument(name, Halide::Argument::InputScalar, type, 0, {});
  };
  return {scalar("buffers", Halide::Handle()), scalar("arguments", Halide::Handle()),
          scalar("scratch", Halide::Handle()), scalar("task", Halide::Int(32)),
          scalar("tasks", Halide::Int(32))};
}

Stmt AdoptCallingConvention(const Stmt& body, const Operands& operands, const Scheduled& scheduled,
                            int pointer_bits) {
  const KernelPlan& plan = operands.plan();
  Adopter adopter(operands, scheduled, pointer_bits);
  Stmt adopted = adopter.mutate(body);
  // Halide removes a loop of one trip, and then every task would do all the work.
  if (!adopter.has_task_loop() && plan.useful_tasks != 1)
    adopted = hl::IfThenElse::make(Argument(Halide::Int(32), "task") == 0, adopted);
  for (size_t i = 0; i < plan.arguments.size(); ++i) {
    adopted = hl::LetStmt::make(operands.arguments()[i].name(),
                                Halide::cast<int32_t>(WideValue(plan, plan.arguments[i])), adopted);
  }
  return adopted;
}

}  // namespace sylvite

// Starts from the guess that nothing changes, and emits the body. Wherever the results contradict
// the guess, it weakens that and emits the body again. A guess that a trip confirms holds for every
// trip, by induction, so a bad guess costs time and never a wrong shape.

#include "frontend/ops/build_loop.h"
#include "frontend/faults.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "frontend/ops/late_rank.h"
#include "frontend/ops/merge.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The first step is seen with the initial values folded in, which may hide the general one.
constexpr int kStepsToTry = 2;

bool ProvablyEqual(const Dim& a, const Dim& b) {
  return a == b || (ProvablyAtMost(a, b) && ProvablyAtMost(b, a));
}

Values PartsOf(const OnnxValues& values) {
  Values parts;
  for (const OnnxValue& value : values) {
    parts.insert(parts.end(), value.parts.begin(), value.parts.end());
  }
  return parts;
}

OnnxValues WithParts(OnnxValues values, const Values& parts) {
  auto next = parts.begin();
  for (OnnxValue& value : values) {
    for (const Value*& part : value.parts) part = *next++;
  }
  return values;
}

Shape Prepend(const Dim& extent, Shape shape) {
  shape.insert(shape.begin(), extent);
  return shape;
}

class LoopBuilder {
 public:
  LoopBuilder(Builder& b, const Dim& max_trips, const Value* go_on, OnnxValues initial,
              const LoopBody& body, LoopForm& form)
      : b_(b),
        before_(b),
        go_on_(go_on != nullptr ? go_on : b.Scalar(DType::kBool, 1)),
        initial_(std::move(initial)),
        body_(body),
        form_(form) {
    const int64_t most = max_trips.range().max;
    const bool makes_one = IsKnownTrue(go_on_) && ProvablyAtMost(1, max_trips);
    loop_ = {
        max_trips, FreshExtent(b, {0, most - 1}), FreshExtent(b, {makes_one ? 1 : 0, most}), {}};
    FitForm();
  }

  LoopResults Build() {
    std::exception_ptr first_error;
    while (true) {
      try {
        if (TryForm()) break;
      } catch (const UserError&) {
        // The initial values, or extents such as 0, may be all that is wrong with the body.
        if (!first_error) first_error = std::current_exception();
        if (!Generalize()) std::rethrow_exception(first_error);
      }
    }
    return Emit();
  }

 private:
  // Where a value is among the loop's results.
  struct ScanOutput {
    size_t index;
    Shape element;
    bool is_flat;  // Then the element's shape, as a vector, is the result after it.
  };

  // Keeps what an earlier search found, as far as it makes sense here.
  void FitForm() {
    const Values parts = PartsOf(initial_);
    form_.resize(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      form_[i].extents.resize(parts[i]->rank());
      for (CarriedForm::Extent& extent : form_[i].extents) {
        extent.step = extent.step.constant().value_or(0);
        extent.steps_tried = 0;
      }
    }
  }

  // Gives up on values staying, or else on extents of 0 staying. Says whether either was left.
  bool Generalize() {
    bool weakened = false;
    for (CarriedForm& part : form_) weakened |= !std::exchange(part.changes, true);
    if (weakened) return true;
    const Values parts = PartsOf(initial_);
    for (size_t i = 0; i < parts.size(); ++i) {
      for (int axis = 0; axis < parts[i]->rank(); ++axis) {
        if (parts[i]->shape()[axis] != 0) continue;
        weakened |= !std::exchange(form_[i].extents[axis].is_free, true);
      }
    }
    return weakened;
  }

  // Free extents get new symbols.
  Type TypeAt(const Value* initial, const CarriedForm& form, const Dim& trip) {
    Type type = initial->type;
    for (int axis = 0; axis < type.rank(); ++axis) {
      const CarriedForm::Extent& extent = form.extents[axis];
      type.shape[axis] =
          extent.is_free ? FreshExtent(b_, {0, kMaxDim}) : type.shape[axis] + trip * extent.step;
    }
    return type;
  }

  // Emits the body into a new region, and says whether it confirms the form.
  bool TryForm() {
    inner_.reset();
    region_ = {};
    inner_.emplace(region_, &b_);
    Values arguments = PartsOf(initial_);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!form_[i].changes) continue;
      arguments[i] = region_.AddParameter(TypeAt(arguments[i], form_[i], loop_.trip));
    }
    trip_ = body_(*inner_, loop_.trip, WithParts(initial_, arguments));
    Ensure(trip_.carried.size() == initial_.size(), "a trip gives the wrong number of values");

    bool holds = true;
    for (size_t i = 0; i < initial_.size(); ++i) holds &= ConfirmValue(i);
    const Values initial = PartsOf(initial_);
    const Values next = PartsOf(trip_.carried);
    for (size_t i = 0; i < initial.size(); ++i) holds &= ConfirmPart(initial[i], next[i], form_[i]);
    return holds;
  }

  bool ConfirmValue(size_t index) {
    OnnxValue& initial = initial_[index];
    OnnxValue& next = trip_.carried[index];
    const std::string what = std::format("carried value {}", index);
    bool holds = true;
    if (initial.kind.is_optional) next = AsOptional(*inner_, next);
    RequireOneType(initial, next, what);
    if (!AdoptRank(*inner_, next, initial) && AdoptRank(b_, initial, next)) {
      FitForm();
      holds = false;
    }
    const bool is_late = NeedLateRank(initial, next, what);
    if (is_late) next = AsLate(*inner_, next);
    KeepExtents(next, [&](const Dim& dim) { return before_.Knows(dim); });
    if (is_late) {
      const auto assumed = initial.late_ranks;
      initial = AsLate(b_, initial);
      JoinRanks(initial, next);
      if (assumed.empty()) FitForm();
      return initial.late_ranks == assumed;
    }
    if (!initial.kind.is_sequence) return holds;
    const SequenceFacts joined = JoinFacts(initial.sequence, next.sequence);
    return std::exchange(initial.sequence, joined) == joined && holds;
  }

  bool ConfirmPart(const Value* initial, const Value* next, CarriedForm& form) const {
    if (!form.changes && next == initial) return true;
    bool holds = std::exchange(form.changes, true);
    for (int axis = 0; axis < initial->rank(); ++axis) {
      CarriedForm::Extent& extent = form.extents[axis];
      const Dim& first = initial->shape()[axis];
      const Dim& arriving = next->shape()[axis];
      if (extent.is_free || ProvablyEqual(arriving, first + (loop_.trip + 1) * extent.step))
        continue;
      holds = false;
      const Dim step = AtTrip(arriving, loop_, 0) - first;
      extent.is_free = ++extent.steps_tried > kStepsToTry || step == extent.step ||
                       !before_.Knows(step) || !ProvablyAtMost(0, step);
      extent.step = step;
    }
    return holds;
  }

  void AddResult(const Value* initial, const Value* next, Type last) {
    operands_.push_back(initial);
    region_.results.push_back(next);
    loop_.results.push_back(std::move(last));
  }

  void Carry(const Value* initial, const Value* next, const CarriedForm& form) {
    Shape shape = next->shape();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const CarriedForm::Extent& extent = form.extents[axis];
      if (!extent.is_free) shape[axis] = initial->shape()[axis] + (loop_.trip + 1) * extent.step;
    }
    AddResult(initial, inner_->Emit(Reshape{shape}, {next}), TypeAt(initial, form, loop_.trips));
  }

  // The last axis of strings is their width, which may differ from trip to trip: see StringFlow.
  ScanOutput StackText(const Value* element) {
    Builder& inner = *inner_;
    auto stack_of = [&](const Dim& count, const Dim& width) {
      Type type = {DType::kString, Prepend(count, element->shape())};
      type.shape.back() = width;
      return type;
    };
    Values parts = {region_.AddParameter(stack_of(loop_.trip, FreshExtent(b_, {0, kMaxDim}))),
                    inner.Emit(Reshape{Prepend(1, element->shape())}, {element})};
    const Dim width = Max(parts[0]->shape().back(), element->shape().back());
    for (const Value*& part : parts) {
      Pad pad{Shape(part->rank(), 0), Shape(part->rank(), 0)};
      pad.after.back() = width - part->shape().back();
      part = inner.Emit(pad, {part, Zeros(inner, {DType::kString, {}})});
    }
    AddResult(Zeros(b_, stack_of(0, 0)), inner.Emit(Concat{0}, parts),
              stack_of(loop_.trips, FreshExtent(b_, {0, kMaxDim})));
    return {loop_.results.size() - 1, {}, false};
  }

  ScanOutput Stack(const Value* element) {
    Builder& inner = *inner_;
    const DType dtype = element->dtype();
    const Shape& shape = element->shape();
    const size_t index = loop_.results.size();
    auto is_known = [&](const Dim& dim) { return before_.Knows(dim); };
    if (std::ranges::all_of(shape, is_known)) {
      const Value* stack = region_.AddParameter({dtype, Prepend(loop_.trip, shape)});
      const Value* row = inner.Emit(Reshape{Prepend(1, shape)}, {element});
      AddResult(Zeros(b_, {dtype, Prepend(0, shape)}), inner.Emit(Concat{0}, {stack, row}),
                {dtype, Prepend(loop_.trips, shape)});
      return {index, shape, false};
    }
    if (dtype == DType::kString && std::all_of(shape.begin(), shape.end() - 1, is_known)) {
      return StackText(element);
    }
    // Only a trip knows the shape: gather the elements flat, and carry the shape out beside them.
    const Value* flat = region_.AddParameter({dtype, {FreshExtent(b_, {0, kMaxDim})}});
    const Value* row = inner.Emit(Reshape{{element->type.count()}}, {element});
    AddResult(Zeros(b_, {dtype, {0}}), inner.Emit(Concat{0}, {flat, row}),
              {dtype, {FreshExtent(b_, {0, kMaxDim})}});
    const Value* extents = inner.DimVector(shape);
    const Value* previous = region_.AddParameter(extents->type);
    const Value* is_first = inner.Apply(Fn::kEq, {inner.DimScalar(loop_.trip), inner.DimScalar(0)});
    const Value* stays =
        inner.Emit(Reduce{Fn::kMin, 0}, {inner.Apply(Fn::kEq, {extents, previous})});
    inner.EmitAll(Assert{Failure::kBadArgument, "a scan output changes shape between trips"},
                  {inner.Apply(Fn::kOr, {is_first, stays})});
    AddResult(Zeros(b_, extents->type), extents, extents->type);
    return {index, shape, true};
  }

  const Value* Unstack(const ScanOutput& output, const Values& results) {
    if (!output.is_flat) return results[output.index];
    Shape shape = output.element;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      if (before_.Knows(shape[axis])) continue;
      shape[axis] = FreshExtent(b_, {0, shape[axis].range().max});
      b_.EmitAll(ToDim{shape[axis]}, {ElementAt(b_, results[output.index + 1], 0, axis)});
    }
    return b_.Emit(Reshape{Prepend(loop_.trips, shape)}, {results[output.index]});
  }

  LoopResults Emit() {
    const Value* go_on = trip_.go_on != nullptr ? trip_.go_on : b_.Scalar(DType::kBool, 1);
    const bool is_counted = IsKnownTrue(go_on_) && IsKnownTrue(go_on) && loop_.max_trips != kMaxDim;
    operands_ = {go_on_};
    region_.results = {go_on};
    Values parts = PartsOf(initial_);
    const Values next = PartsOf(trip_.carried);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (form_[i].changes) Carry(parts[i], next[i], form_[i]);
    }
    std::vector<ScanOutput> scan_outputs;
    for (const Value* element : trip_.scanned) scan_outputs.push_back(Stack(element));
    std::vector<Region> regions;
    regions.push_back(std::move(region_));
    const Values results = b_.EmitAll(loop_, operands_, std::move(regions));

    // Where nothing can end the loop early, what follows may rely on the count.
    const Dim trips = is_counted ? loop_.max_trips : loop_.trips;
    auto with_count = [&](const Value* value) {
      Shape shape = value->shape();
      for (Dim& extent : shape) {
        extent = Substitute(extent, [&](const Dim::Atom& symbol) {
          return symbol.name == loop_.trips.symbol()->name ? std::optional(trips) : std::nullopt;
        });
      }
      return b_.Emit(Reshape{shape}, {value});
    };
    for (size_t i = 0, index = 0; i < parts.size(); ++i) {
      if (form_[i].changes) parts[i] = with_count(results[index++]);
    }
    LoopResults finished = {WithParts(initial_, parts), {}, trips};
    for (const ScanOutput& output : scan_outputs) {
      finished.scanned.push_back(with_count(Unstack(output, results)));
    }
    return finished;
  }

  Builder& b_;
  const Moment before_;
  const Value* go_on_;
  OnnxValues initial_;  // With the facts that hold on every trip.
  const LoopBody& body_;
  LoopForm& form_;
  Loop loop_;
  Values operands_;
  // The latest try.
  Region region_;
  std::optional<Builder> inner_;
  TripResults trip_;
};

}  // namespace

LoopResults BuildLoop(Builder& b, const Dim& max_trips, const Value* go_on,
                      const OnnxValues& initial, const LoopBody& body, LoopForm* form) {
  // A search that fails leaves nothing worth keeping.
  LoopForm guess = form != nullptr ? *form : LoopForm();
  LoopResults results = LoopBuilder(b, max_trips, go_on, initial, body, guess).Build();
  if (form != nullptr) *form = std::move(guess);
  return results;
}

const Value* ElementAt(Builder& b, const Value* x, int axis, const Dim& index) {
  Shape shape = x->shape();

  shape.erase(shape.begin() + axis);
  // No trip reads from nothing, but the body must still have a type.
  if (x->shape()[axis] == 0) return Zeros(b, {x->dtype(), shape});
  return b.Emit(Reshape{shape}, {Narrow(b, x, axis, index, 1)});
}

const Value* Reversed(Builder& b, const Value* x) {
  if (ProvablyAtMost(x->shape()[0], 1)) return x;
  Slice slice = WholeOf(x);
  slice.starts[0] = x->shape()[0] - 1;
  slice.steps[0] = -1;
  return b.Emit(slice, {x});
}

}  // namespace sylvite

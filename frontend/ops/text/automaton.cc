// Thompson's construction over the bytes of UTF-8, and then the subset construction.

#include "frontend/ops/text/automaton.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "frontend/faults.h"
#include "frontend/ops/text/regex.h"
#include "runtime/text_routines.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr size_t kMostStates = 100'000;
// Of places visited, which bounds the time where the states are few but large.
constexpr int64_t kMostWork = 200'000'000;

[[noreturn]] void ThrowTooLarge() {
  throw UserError("its automaton is too large; the limits are {} states and {} steps to build them",
                  kMostStates, kMostWork);
}

// All that an assertion asks of the byte on either side.
enum class Neighbor : uint8_t { kNone, kNewline, kWord, kOther };

Neighbor NeighborOf(int byte) {
  if (byte == 0) return Neighbor::kNone;
  if (byte == '\n') return Neighbor::kNewline;
  return IsIdentifierCharacter(static_cast<char>(byte)) ? Neighbor::kWord : Neighbor::kOther;
}

bool Holds(Regex::Kind assertion, Neighbor before, Neighbor after) {
  switch (assertion) {
    case Regex::kTextStart:
      return before == Neighbor::kNone;
    case Regex::kTextEnd:
      return after == Neighbor::kNone;
    case Regex::kLineStart:
      return before <= Neighbor::kNewline;
    case Regex::kLineEnd:
      return after <= Neighbor::kNewline;
    case Regex::kWordEdge:
      return (before == Neighbor::kWord) != (after == Neighbor::kWord);
    case Regex::kNoWordEdge:
      return (before == Neighbor::kWord) == (after == Neighbor::kWord);
    default:
      return true;
  }
}

// A state of the nondeterministic automaton.
struct Place {
  Regex::Kind kind;  // kAnyByte takes a byte of the range. The rest take none.
  std::vector<int> next;
  int low = 0, high = 0;
};

constexpr int kMatch = 0;

// Each method is given the place that follows, and gives the one to start from.
class Places {
 public:
  const std::vector<Place>& all() const { return places_; }

  int Compile(const Regex& regex, int next) {
    std::vector<int> starts;
    switch (regex.kind) {
      case Regex::kSequence:
        for (const Regex& part : std::views::reverse(regex.parts)) next = Compile(part, next);
        return next;
      case Regex::kChoice:
        for (const Regex& part : regex.parts) starts.push_back(Compile(part, next));
        return Add({Regex::kChoice, starts});
      case Regex::kRepeat:
        return Repeat(regex, next);
      case Regex::kCharacter:
        for (const auto& [first, last] : regex.characters) AddRange(first, last, next, starts);
        return starts.size() == 1 ? starts[0] : Add({Regex::kChoice, starts});
      default:
        return Add({regex.kind, {next}, 0, 0xff});
    }
  }

 private:
  int Add(Place place) {
    if (places_.size() > kMostStates) ThrowTooLarge();
    places_.push_back(std::move(place));
    return static_cast<int>(places_.size()) - 1;
  }

  // Shared, so that the tails of long characters are.
  int Bytes(int low, int high, int next) {
    int& place = byte_places_[{low, high, next}];
    if (place == 0) place = Add({Regex::kAnyByte, {next}, low, high});
    return place;
  }

  int Repeat(const Regex& regex, int next) {
    const Regex& body = regex.parts[0];
    int start = next;
    if (regex.most == Regex::kUnbounded) {
      start = Add({Regex::kChoice, {next}});
      const int again = Compile(body, start);
      places_[start].next.push_back(again);
    }
    for (int i = regex.least; i < regex.most; ++i) {
      start = Add({Regex::kChoice, {Compile(body, start), next}});
    }
    for (int i = 0; i < regex.least; ++i) start = Compile(body, start);
    return start;
  }

  // Divides the code points until each byte of their encodings has a range of its own.
  void AddRange(uint32_t first, uint32_t last, int next, std::vector<int>& starts) {
    auto divide_at = [&](uint32_t second) {
      AddRange(first, second - 1, next, starts);
      AddRange(second, last, next, starts);
    };
    int more = 0;
    for (const uint32_t longer : {0x80, 0x800, 0x10000}) {
      if (first < longer && longer <= last) return divide_at(longer);
      more += first >= longer ? 1 : 0;
    }
    for (int i = 1; i <= more; ++i) {
      const uint32_t tail = (1U << 6 * i) - 1;
      if ((first | tail) == (last | tail)) break;
      if ((first & tail) != 0) return divide_at((first | tail) + 1);
      if ((last & tail) != tail) return divide_at(last & ~tail);
    }
    for (int i = 0; i <= more; ++i) {
      auto byte_of = [&](uint32_t code) {
        const int bits = static_cast<int>(code >> 6 * i);
        return i < more ? 0x80 | (bits & 0x3f) : more == 0 ? bits : (0xff80 >> more & 0xff) | bits;
      };
      next = Bytes(byte_of(first), byte_of(last), next);
    }
    starts.push_back(next);
  }

  std::vector<Place> places_ = {{Regex::kChoice}};
  std::map<std::tuple<int, int, int>, int> byte_places_;
};

class Determinizer {
 public:
  explicit Determinizer(const std::vector<Place>& places)
      : places_(places), visits_(places.size()) {
    has_assertions_ =
        std::ranges::any_of(places, [](const Place& each) { return each.kind > Regex::kAnyByte; });
    std::set<int> edges = {0, 1};
    for (const Place& place : places) edges.insert({place.low, place.high + 1});
    for (int byte = 0; byte < 256; ++byte) {
      if (edges.contains(byte) || Context(byte) != Context(byte - 1)) samples_.push_back(byte);
      table_.push_back(std::ssize(samples_) - 1);
    }
  }

  Tensor Run(int start) {
    for (const int byte : samples_) table_.push_back(2 * RowOf({Context(byte), {start}}));
    for (size_t i = 0; i < queue_.size(); ++i) {
      for (const int byte : samples_) table_.push_back(Entry(*queue_[i], byte));
    }
    return Tensor::FromInts(DType::kU32, {std::ssize(table_)}, table_);
  }

 private:
  // The byte before, and the places that it has led to.
  using State = std::pair<Neighbor, std::vector<int>>;

  Neighbor Context(int byte) const { return has_assertions_ ? NeighborOf(byte) : Neighbor::kOther; }

  int64_t RowOf(State state) {
    if (state.second.empty()) return 0;
    const int64_t row = kAutomatonStartRow + (std::ssize(queue_) + 1) * std::ssize(samples_);
    const auto [entry, is_new] = rows_.emplace(std::move(state), row);
    if (is_new) queue_.push_back(&entry->first);
    if (queue_.size() > kMostStates) ThrowTooLarge();
    return entry->second;
  }

  int64_t Entry(const State& state, int byte) {
    ++visit_;
    std::vector<int> pending = state.second;
    std::vector<int> reached;
    while (!pending.empty()) {
      const int index = pending.back();
      pending.pop_back();
      if (++work_ > kMostWork) ThrowTooLarge();
      if (std::exchange(visits_[index], visit_) == visit_) continue;
      const Place& place = places_[index];
      if (place.kind == Regex::kAnyByte) {
        if (byte != 0 && place.low <= byte && byte <= place.high) reached.push_back(place.next[0]);
      } else if (Holds(place.kind, state.first, Context(byte))) {
        pending.insert(pending.end(), place.next.begin(), place.next.end());
      }
    }
    std::ranges::sort(reached);
    reached.erase(std::ranges::unique(reached).begin(), reached.end());
    return 2 * RowOf({Context(byte), std::move(reached)}) + (visits_[kMatch] == visit_ ? 1 : 0);
  }

  const std::vector<Place>& places_;
  bool has_assertions_;
  std::vector<int> samples_;  // A byte of each class.
  std::vector<int64_t> table_;
  std::map<State, int64_t> rows_;
  std::vector<const State*> queue_;
  std::vector<int64_t> visits_;  // For each place, the latest search that came by.
  int64_t visit_ = 0;
  int64_t work_ = 0;
};

}  // namespace

Tensor CompileRegex(std::string_view pattern) {
  try {
    Places places;
    const int start = places.Compile(ParseRegex(pattern), kMatch);
    return Determinizer(places.all()).Run(start);
  } catch (const UserError& error) {
    throw Unsupported("pattern {}: {}", Quote(pattern), error.what());
  }
}

}  // namespace sylvite

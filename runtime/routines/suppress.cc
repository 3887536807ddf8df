#include "runtime/routines.h"
#include "runtime/routines/sort.h"

namespace sylvite {
namespace {

float Lesser(float a, float b) { return b < a ? b : a; }
float Greater(float a, float b) { return b > a ? b : a; }

// The two axes play the same part, so it does not matter which is called x.
struct Box {
  float left, top, right, bottom;

  float area() const { return (right - left) * (bottom - top); }
};

Box ReadBox(const float* numbers, bool is_centred) {
  const float x = numbers[0];
  const float y = numbers[1];
  const float u = numbers[2];
  const float v = numbers[3];
  if (is_centred) return {x - u / 2, y - v / 2, x + u / 2, y + v / 2};
  return {Lesser(x, u), Lesser(y, v), Greater(x, u), Greater(y, v)};
}

// An array for each edge, so that a box is compared with several at once.
class KeptBoxes {
 public:
  KeptBoxes(float* memory, int64_t room)
      : left_(memory),
        top_(left_ + room),
        right_(top_ + room),
        bottom_(right_ + room),
        area_(bottom_ + room) {}

  int64_t count() const { return count_; }

  void Add(const Box& box) {
    left_[count_] = box.left;
    top_[count_] = box.top;
    right_[count_] = box.right;
    bottom_[count_] = box.bottom;
    area_[count_++] = box.area();
  }

  // Whether one's intersection with `box`, over their union, is above `most`.
  bool Overlap(const Box& box, float most) const {
    constexpr int64_t kBlock = 32;
    const float area = box.area();
    int found = 0;
    for (int64_t start = 0; start < count_ && found == 0; start += kBlock) {
      const int64_t end = start + kBlock < count_ ? start + kBlock : count_;
      for (int64_t i = start; i < end; ++i) {
        const float width = Lesser(box.right, right_[i]) - Greater(box.left, left_[i]);
        const float height = Lesser(box.bottom, bottom_[i]) - Greater(box.top, top_[i]);
        const float shared = Greater(0, width) * Greater(0, height);
        found |= shared / (area + area_[i] - shared) > most ? 1 : 0;
      }
    }
    return found != 0;
  }

 private:
  float *left_, *top_, *right_, *bottom_, *area_;
  int64_t count_ = 0;
};

void Suppress(void* const* buffers, const int64_t* arguments) {
  const auto* boxes = static_cast<const float*>(buffers[0]);
  const auto* scores = static_cast<const float*>(buffers[1]);
  const auto* keys = static_cast<const uint32_t*>(buffers[2]);
  const float most_overlap = *static_cast<const float*>(buffers[3]);
  const float threshold = *static_cast<const float*>(buffers[4]);
  auto* selected = static_cast<int64_t*>(buffers[5]);
  const int64_t length = arguments[0];
  const int64_t classes = arguments[2];
  const int64_t rows = arguments[1] * classes;
  const int64_t most_boxes = arguments[3];
  const bool is_centred = arguments[4] != 0;
  const bool has_threshold = arguments[5] != 0;
  auto* entries = static_cast<Keyed<uint32_t>*>(buffers[7]);
  Keyed<uint32_t>* spare = entries + length;
  float* const kept_memory = static_cast<float*>(buffers[7]) + 4 * length;

  int64_t total = 0;
  for (int64_t row = 0; row < rows; ++row, scores += length, keys += length) {
    int64_t candidates = 0;
    for (int64_t i = 0; i < length; ++i) {
      if (has_threshold && !(scores[i] > threshold)) continue;
      entries[candidates++] = {keys[i], static_cast<uint32_t>(i)};
    }
    Sort(entries, spare, candidates);

    const int64_t batch = row / classes;
    KeptBoxes kept(kept_memory, length);
    for (int64_t i = 0; i < candidates && kept.count() < most_boxes; ++i) {
      const Box box = ReadBox(boxes + 4 * (batch * length + entries[i].position), is_centred);
      if (kept.Overlap(box, most_overlap)) continue;
      kept.Add(box);
      int64_t* triple = selected + 3 * total++;
      triple[0] = batch;
      triple[1] = row % classes;
      triple[2] = entries[i].position;
    }
  }
  *static_cast<int64_t*>(buffers[6]) = total;
}

}  // namespace
}  // namespace sylvite

void SylviteSuppress(void* const* buffers, const int64_t* arguments) {
  sylvite::Suppress(buffers, arguments);
}

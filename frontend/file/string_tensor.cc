#include "frontend/file/string_tensor.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

class Pool {
 public:
  static Pool& Get() {
    static Pool pool;
    return pool;
  }

  int64_t NumberOf(const std::string& string) {
    const std::scoped_lock lock(mutex_);
    if (auto found = numbers_.find(string); found != numbers_.end()) return found->second;
    strings_.push_back(string);
    return numbers_[strings_.back()] = std::ssize(strings_) - 1;
  }

  const std::string& At(int64_t number) {
    const std::scoped_lock lock(mutex_);
    return strings_.at(number);
  }

 private:
  Pool() { NumberOf(""); }

  std::mutex mutex_;
  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, int64_t> numbers_;
};

}  // namespace

Tensor MakeStrings(std::vector<int64_t> extents, const std::vector<std::string>& strings) {
  Tensor tensor(DType::kString, std::move(extents));
  Ensure(tensor.count() == std::ssize(strings), "a tensor's strings do not match its extents");
  std::ranges::transform(strings, tensor.mutable_data<int64_t>(), [](const std::string& string) {
    if (string.find('\0') != std::string::npos) {
      throw UserError("the string {} holds a zero byte, which is not supported", Quote(string));
    }
    return Pool::Get().NumberOf(string);
  });
  return tensor;
}

const std::string& StringAt(const Tensor& strings, int64_t index) {
  return Pool::Get().At(strings.data<int64_t>()[index]);
}

std::vector<std::string> StringsOf(const Tensor& strings) {
  std::vector<std::string> list;
  for (int64_t i = 0; i < strings.count(); ++i) list.push_back(StringAt(strings, i));
  return list;
}

Tensor StringsToText(const Tensor& strings, int64_t least_width) {
  int64_t width = least_width;
  for (int64_t i = 0; i < strings.count(); ++i) {
    width = std::max<int64_t>(width, std::ssize(StringAt(strings, i)));
  }
  if (strings.count() * width > kMaxDim) {
    throw UserError("{} strings of up to {} bytes are over the limit of {} bytes", strings.count(),
                    width, kMaxDim);
  }
  std::vector<int64_t> extents = strings.extents();
  extents.push_back(width);
  Tensor text(DType::kU8, extents);
  for (int64_t i = 0; i < strings.count(); ++i) {
    std::ranges::copy(StringAt(strings, i), text.mutable_data<char>() + i * width);
  }
  return text;
}

Tensor TextToStrings(const Tensor& text) {
  const int64_t width = text.extents().back();
  Tensor strings(DType::kString, {text.extents().begin(), text.extents().end() - 1});
  for (int64_t i = 0; i < strings.count(); ++i) {
    const char* row = text.data<char>() + i * width;
    strings.mutable_data<int64_t>()[i] =
        Pool::Get().NumberOf({row, std::find(row, row + width, 0)});
  }
  return strings;
}

}  // namespace sylvite

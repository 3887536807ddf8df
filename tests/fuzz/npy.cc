// Any bytes are refused, or hold arrays that can be saved and read again.

#include "driver/data/npy.h"

#include "support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace sylvite;
  const std::string_view bytes(data, size);
  std::vector<NamedTensor> arrays;
  try {
    arrays =
        bytes.starts_with("PK") ? DecodeNpz(bytes) : std::vector{NamedTensor{"", DecodeNpy(bytes)}};
  } catch (const UserError&) {
    return 0;
  }
  for (const NamedTensor& array : arrays) {
    const std::string saved = EncodeNpy(array.tensor);
    Ensure(EncodeNpy(DecodeNpy(saved)) == saved, "an array changes when it is saved");
  }
  return 0;
}

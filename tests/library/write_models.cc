#include "driver/compile.h"
#include "tests/library/models.h"

int main(int argc, char** argv) {
  using namespace sylvite;
  if (argc != 2) return 2;
  const Target* target = FindTarget("x86-64-v3");
  WriteModels(*target, argv[1]);
  WriteLibrary(Compile(SearchModel(), {"search", target}), argv[1]);
  WriteLibrary(Compile(FrameModel(), {"framed", target}), argv[1]);
  WriteLibrary(Compile(RecurrentModel(), {"painted", target}), argv[1]);
  return 0;
}

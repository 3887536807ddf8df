#include "tests/library/models.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  sylvite::WriteModels(*sylvite::FindTarget("x86-64-v3"), argv[1]);
  sylvite::WriteSearchModel(*sylvite::FindTarget("x86-64-v3"), argv[1]);
  return 0;
}

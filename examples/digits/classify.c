// Classifies two drawings with the compiled digits model.
//
//   ./sylvite compile examples/digits/model.onnx -o /tmp/digits
//   cc -std=c99 -I/tmp/digits examples/digits/classify.c /tmp/digits/libdigits.a -o /tmp/classify

#define _POSIX_C_SOURCE 200112L  // NOLINT: libc's name, which asks for posix_memalign.

#include <stdio.h>
#include <stdlib.h>

#include "digits.h"

enum { kBatch = 2, kSide = 8, kClasses = 10 };

// '#' is full ink, and '+' is half.
// clang-format off
static const char* const kDrawings[kSide][kBatch] = {
    {"  +##+  ", "  ####+ "},
    {"  #++#  ", "  +++#+ "},
    {" +#  #+ ", "     #  "},
    {" +#  +# ", "  ++##+ "},
    {" +#  +# ", "  ####+ "},
    {" +#  #+ ", "   #+   "},
    {"  #++#  ", "  +#    "},
    {"  +##+  ", "  #+    "},
};
// clang-format on

static void Draw(int index, float image[kSide][kSide]) {
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const char ink = kDrawings[y][index][x];
      image[y][x] = ink == '#' ? 1.0f : ink == '+' ? 0.5f : 0.0f;
    }
  }
}

static int Likeliest(const float probabilities[kClasses]) {
  int best = 0;
  for (int digit = 1; digit < kClasses; ++digit) {
    if (probabilities[digit] > probabilities[best]) best = digit;
  }
  return best;
}

int main(void) {
  float images[kBatch][kSide][kSide];
  float probabilities[kBatch][kClasses];
  for (int i = 0; i < kBatch; ++i) Draw(i, images[i]);
  const digits_inputs inputs = {.image = &images[0][0][0], .batch = kBatch};
  digits_outputs outputs = {.probabilities = &probabilities[0][0]};

  // The model allocates nothing: it works in this memory, whose size depends on the batch.
  const size_t bytes = digits_workspace_bytes(&inputs, /*threads=*/1);
  void* workspace = NULL;
  if (posix_memalign(&workspace, SYLVITE_WORKSPACE_ALIGNMENT, bytes) != 0) {
    fprintf(stderr, "no memory for a workspace of %zu bytes\n", bytes);
    return 1;
  }

  sylvite_context context = sylvite_make_context(workspace, bytes);
  const sylvite_status status = digits_run(&context, &inputs, &outputs);
  free(workspace);
  if (status != SYLVITE_OK) {
    fprintf(stderr, "%s: %s %s\n", sylvite_status_name(status), context.failed_node,
            context.message);
    return 1;
  }

  for (int i = 0; i < kBatch; ++i) {
    const int digit = Likeliest(probabilities[i]);
    printf("drawing %d is a %d (probability %.2f)\n", i, digit, probabilities[i][digit]);
  }
  return 0;
}

/* Calls a model that uses every routine, with no libc at all. */

#include "bare_start.h"
#include "search.h"

static char workspace[SEARCH_WORKSPACE_BYTES(1)] __attribute__((aligned(64)));
static const float x[4] = {2, 7, 2, 5};
static int64_t at[4] = {1, 0, 1, 4};
static int64_t top, top_at, moved[4], least[4];
static float sums[4];
static double products[4];
static search_outputs outputs = {.top = &top,
                                 .top_at = &top_at,
                                 .sums = sums,
                                 .moved = moved,
                                 .least = least,
                                 .products = products};

static int Mentions(const char* text, const char* word) {
  for (; *text != 0; ++text) {
    int i = 0;
    while (word[i] != 0 && text[i] == word[i]) ++i;
    if (word[i] == 0) return 1;
  }
  return 0;
}

int RunTests(void) {
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  const search_inputs inputs = {.x = x, .at = at};
  EXPECT(search_run(&context, &inputs, &outputs) == SYLVITE_BAD_INDEX);
  EXPECT(Mentions(context.failed_node, "summing"));

  at[3] = -1;
  EXPECT(search_run(&context, &inputs, &outputs) == SYLVITE_OK);
  EXPECT(top == 1 && top_at == 0);
  EXPECT(sums[0] == 9 && sums[1] == 11 && sums[2] == 2 && sums[3] == 10);
  EXPECT(products[1] == 28 && moved[1] == 1 && least[1] == 0);
  EXPECT(outputs.counts.dims[0] == 3 && ((int64_t*)outputs.counts.data)[0] == 2);
  EXPECT(outputs.distinct.dims[0] == 3 && ((int64_t*)outputs.distinct.data)[0] == -1);
  EXPECT(outputs.found.dims[1] == 3 && outputs.kept.dims[0] == 1);
  EXPECT(DeepestCall() <= SEARCH_STACK_BYTES);
  return 0;
}

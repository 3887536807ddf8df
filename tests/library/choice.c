/* Tells which target's code the model called `painted` would run, with no libc to ask. With
 * MUSL_HWCAP it has the copy of AT_HWCAP that a static musl has. */

#include "bare_start.h"
#include "painted.h"

#ifdef MUSL_HWCAP
unsigned long __hwcap = MUSL_HWCAP; /* NOLINT: musl's name. */
#endif

/* Gives the length of the target's name, or 0 if there is none. */
int RunTests(void) {
  const char* name = painted_target();
  int length = 0;
  while (name != 0 && name[length] != 0) ++length;
  return length;
}

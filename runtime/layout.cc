// Where the members of the runtime's structs lie on this architecture. The compiler reads these
// from the runtime's bitcode, since the machine that it runs on may lay the structs out
// differently.

#include "runtime/arena.h"
#include "runtime/call.h"

extern "C" {
extern const int64_t kSylviteWorkspaceOffset = offsetof(sylvite_context, workspace);
extern const int64_t kSylviteSeedOffset = offsetof(sylvite_context, seed);
extern const int64_t kSylviteRankOffset = offsetof(sylvite_tensor, rank);
extern const int64_t kSylviteDimsOffset = offsetof(sylvite_tensor, dims);
extern const int64_t kSylviteTensorBytes = sizeof(sylvite_tensor);
extern const int64_t kSylviteModelBytes = sizeof(sylvite_model);
extern const int64_t kSylviteArenaBytes = sizeof(sylvite::Arena);
}

// The entry code takes either kind of field, a pointer or a tensor, to start with its data.
static_assert(offsetof(sylvite_tensor, data) == 0);

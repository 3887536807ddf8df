#pragma once

#include "frontend/node_context.h"

namespace sylvite {

Values ImportRegexFullMatch(NodeContext& node);
Values ImportStringConcat(NodeContext& node);
Values ImportStringNormalizer(NodeContext& node);
Values ImportStringSplit(NodeContext& node);
Values ImportTfIdfVectorizer(NodeContext& node);
Values ImportTokenizer(NodeContext& node);  // Of com.microsoft.

// What operators of any type do on strings. StringFlow picks these.
Values ImportStringCast(NodeContext& node);  // Cast and CastLike.
Values ImportStringConstant(NodeContext& node);
Values ImportStringEqual(NodeContext& node);
Values ImportStringNonZero(NodeContext& node);
Values ImportStringUnique(NodeContext& node);

}  // namespace sylvite

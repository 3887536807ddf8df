#pragma once

// The operators of ai.onnx.ml. Where their specification is silent, they do as ONNX Runtime does.

#include "frontend/node_context.h"

namespace sylvite {

// features.cc
Values ImportArrayFeatureExtractor(NodeContext& node);
Values ImportBinarizer(NodeContext& node);
Values ImportFeatureVectorizer(NodeContext& node);
Values ImportImputer(NodeContext& node);
Values ImportNormalizer(NodeContext& node);
Values ImportScaler(NodeContext& node);

// categories.cc
Values ImportCastMap(NodeContext& node);
Values ImportCategoryMapper(NodeContext& node);
Values ImportDictVectorizer(NodeContext& node);
Values ImportLabelEncoder(NodeContext& node);
Values ImportOneHotEncoder(NodeContext& node);
Values ImportZipMap(NodeContext& node);

// linear.cc
Values ImportLinearClassifier(NodeContext& node);
Values ImportLinearRegressor(NodeContext& node);
Values ImportSvmClassifier(NodeContext& node);
Values ImportSvmRegressor(NodeContext& node);

// trees.cc
Values ImportTreeEnsemble(NodeContext& node);
Values ImportTreeEnsembleClassifier(NodeContext& node);
Values ImportTreeEnsembleRegressor(NodeContext& node);

}  // namespace sylvite

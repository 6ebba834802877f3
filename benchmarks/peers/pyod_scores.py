"""PyOD's detectors on saved features. Writes their scores, and prints their names."""

import json
import sys

import numpy as np
from pyod.models.gmm import GMM
from pyod.models.iforest import IForest
from pyod.models.knn import KNN
from pyod.models.ocsvm import OCSVM

data = np.load(sys.argv[1])
detectors = {
    "IForest": IForest(random_state=0),
    "KNN": KNN(),
    "GMM": GMM(n_components=4, reg_covar=1e-2, random_state=0),
    "OCSVM": OCSVM(nu=0.05),
}
scores = {
    name: own.fit(data["fit"]).decision_function(data["all"]) for name, own in detectors.items()
}
np.savez(sys.argv[2], **scores)
print(json.dumps(list(scores)))

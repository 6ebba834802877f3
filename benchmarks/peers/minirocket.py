"""aeon's MiniRocket on a split saved by the benchmarks: accuracy and times, as JSON."""

import json
import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

data, results = np.load(sys.argv[1]), []
x_train, y_train, x_test, y_test = (data[key] for key in ("x_train", "y_train", "x_test", "y_test"))
MiniRocketClassifier().fit(x_train[::5], y_train[::5]).predict(x_test[:1])  # compiles
for seed in range(int(sys.argv[2])):
    started = time.perf_counter()
    model = MiniRocketClassifier(random_state=seed).fit(x_train, y_train)
    fit_s, labels_s = time.perf_counter() - started, []
    for case in range(30):
        started = time.perf_counter()
        model.predict(x_test[case : case + 1])
        labels_s.append(time.perf_counter() - started)
    accuracy = model.score(x_test, y_test)
    results.append({"accuracy": accuracy, "fit_s": fit_s, "label_s": np.median(labels_s)})
print(json.dumps(results))

"""An emlearn forest on window features, tuned on a third of the training recordings.

Arguments: a folder with data.npz, the flash for the trees alone, and the number of seeds.
It leaves the last seed's forest.h in the folder.
"""

import ctypes
import itertools
import json
import subprocess
import sys
from pathlib import Path

import emlearn
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

SOURCE = Path(__file__).with_suffix(".c")
HOP, FEATURES = 25, 108  # as in forest.c
WINDOWS, TREES, KEPT = (50, 100, 200, 300), (3, 6, 12, 24), (0, 1, 2)  # KEPT is in quarters
KINDS = (RandomForestClassifier, ExtraTreesClassifier)
BYTES_PER_NODE = 8  # in emlearn's densest layout. The faster one, which is built here, is larger.


def compiled(name, window, *flags):
    library = folder / f"{name}.so"
    options = ["-O2", "-shared", "-fPIC", f"-DWINDOW={window}", f"-I{folder}", *flags]
    subprocess.run(["cc", *options, SOURCE, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def run(library, inputs):
    labels, features = (
        np.empty(len(inputs), "i2"),
        np.empty((-(-len(inputs) // HOP), FEATURES), "i2"),
    )
    library.run(inputs.ctypes, len(inputs), labels.ctypes, features.ctypes)
    return labels, features


def fitted(kind, trees, nodes, parts, seed):
    features, truths = map(np.concatenate, zip(*parts, strict=True))
    forest = kind(trees, max_leaf_nodes=1 + nodes // trees, max_features=0.2, random_state=seed)
    return forest.fit(features[truths >= 0], truths[truths >= 0])


def held_out_accuracy(forest, parts, kept):
    right = []
    for features, truths in parts:
        votes = sum(np.eye(classes)[tree.predict(features).astype(int)] for tree in forest)
        scores = np.array(list(itertools.accumulate(votes, lambda a, b: a * kept / 4 + b)))
        right.append((scores.argmax(axis=1) == truths)[truths >= 0])
    return np.concatenate(right).mean()


def write_header(forest, kept):
    code = emlearn.convert(forest, method="inline", dtype="int16_t").save(
        name="forest", include_proba=False
    )
    names = ", ".join(f"forest_tree_{n}" for n in range(len(forest)))
    (folder / "forest.h").write_text(
        code[: code.index("int32_t forest_predict")]  # forest.c smooths the votes itself
        + f"#define CLASSES {classes}\n#define TREES {len(forest)}\n#define KEPT {kept}\n"
        + f"int32_t (*const trees[])(const int16_t *, int32_t) = {{{names}}};\n"
    )


def tuned(nodes):
    """The settings that do best on the held-out recordings."""
    tried = {}
    for window in WINDOWS:
        seen = [part for part, held in zip(examples[window], data["held"], strict=True) if not held]
        unseen = list(itertools.compress(examples[window], data["held"]))
        for kind, trees in itertools.product(KINDS, TREES):
            forest = fitted(kind, trees, nodes, seen, 0)
            for kept in KEPT:
                tried[window, kind, trees, kept] = held_out_accuracy(forest, unseen, kept)
    return max(tried, key=tried.get)


def recordings(split):
    cuts = data[f"{split}_cuts"]
    parts = np.split(data[f"{split}_inputs"], cuts), np.split(data[f"{split}_truths"], cuts)
    return list(zip(*parts, strict=True))


def scored(seed):
    write_header(fitted(kind, trees, nodes, examples[window], seed), kept)
    library = compiled(f"forest{seed}", window, "-DWITH_FOREST")
    right = [(run(library, x)[0] == truths)[truths >= 0] for x, truths in recordings("test")]
    return np.concatenate(right).mean()


np.seterr(under="ignore")  # emlearn makes it an error
folder, least, seeds = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
data = dict(np.load(folder / "data.npz"))
classes, examples = data["train_truths"].max() + 1, {}
for window in WINDOWS:
    library = compiled(f"features{window}", window)
    examples[window] = [(run(library, x)[1], truths[::HOP]) for x, truths in recordings("train")]
nodes = least // BYTES_PER_NODE
window, kind, trees, kept = tuned(nodes)
chosen = {"window": window, "kind": kind.__name__, "kept": kept / 4, "hop": HOP, "trees": trees}
print(json.dumps(chosen | {"accuracies": [scored(seed) for seed in range(seeds)]}))

"""An emlearn forest on window features, tuned on a third of the training recordings.

Arguments: a folder with data.npz, the least flash for the trees alone, and the number of seeds.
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
WINDOWS, TREES, KEPT = (50, 100, 200, 300), (6, 14, 32), (0, 1, 2)  # KEPT is in quarters
KINDS = (RandomForestClassifier, ExtraTreesClassifier)
BYTES_PER_NODE = 12  # a first guess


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
    """Gives the trees' flash on a Cortex-M4."""
    code = emlearn.convert(forest, method="inline", dtype="int16_t").save(
        name="forest", include_proba=False
    )
    names = ", ".join(f"forest_tree_{n}" for n in range(len(forest)))
    (folder / "forest.h").write_text(
        code[: code.index("int32_t forest_predict")]  # forest.c smooths the votes itself
        + f"#define CLASSES {classes}\n#define TREES {len(forest)}\n#define KEPT {kept}\n"
        + f"int32_t (*const trees[])(const int16_t *, int32_t) = {{{names}}};\n"
    )
    arm = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-Os", "-ffreestanding", "-xc"]
    subprocess.run([*arm, "-c", "forest.h", "-o", "trees.o"], cwd=folder, check=True)
    return int(subprocess.check_output(["arm-none-eabi-size", folder / "trees.o"]).split()[6])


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
    size = nodes
    while (
        flash := write_header(forest := fitted(kind, trees, size, examples[window], seed), kept)
    ) < least:
        size = int(size * least / flash) + trees
    library = compiled(f"forest{seed}", window, "-DWITH_FOREST")
    right = [(run(library, x)[0] == truths)[truths >= 0] for x, truths in recordings("test")]
    return {
        "accuracy": np.concatenate(right).mean(),
        "flash": flash,
        "nodes": size,
        "trees": len(forest),
    }


np.seterr(under="ignore")  # emlearn makes it an error
folder, least, seeds = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
data = dict(np.load(folder / "data.npz"))
classes, examples = data["train_truths"].max() + 1, {}
for window in WINDOWS:
    library = compiled(f"features{window}", window)
    examples[window] = [(run(library, x)[1], truths[::HOP]) for x, truths in recordings("train")]
guess = least // BYTES_PER_NODE
nodes = guess * least // write_header(fitted(KINDS[1], TREES[1], guess, examples[100], 0), 0)
window, kind, trees, kept = tuned(nodes)
chosen = {"window": window, "kind": kind.__name__, "kept": kept / 4, "hop": HOP}
print(json.dumps(chosen | {"runs": [scored(seed) for seed in range(seeds)]}))

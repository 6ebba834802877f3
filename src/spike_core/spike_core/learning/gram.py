"""The examples' inner products and the ridge's inverse, kept up as examples come and go."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.learning.holdout import held_out

NEW = -1
_BAND = 128  # rows that are updated at once; a band stays in the processor's cache
_TILE = 8


@dataclass(frozen=True)
class Gram:
    """Both matrices are exactly symmetric, so that a file needs only half of each."""

    products: Array  # K = Z Z^T, for features Z[example, line]
    inverse: Array  # P = (K + 1 + penalty I)^-1, the 1 being the bias. Float64 does not drift.
    penalty: float

    def __post_init__(self) -> None:
        if not self.products.shape == self.inverse.shape == (len(self), len(self)):
            raise SpikeError("the readout's matrices do not fit each other")

    @classmethod
    def of(cls, features: Array, penalty: float) -> "Gram":
        products = features @ features.T
        _mirror(products)
        inverse = np.linalg.inv(products + (1 + penalty * np.eye(len(products))))
        _mirror(inverse)
        return cls(products, inverse, penalty)

    def __len__(self) -> int:
        return len(self.products)

    def updated(self, features: Array, rows: Array) -> "Gram":
        """For these features. `rows` has each example's row so far, or NEW."""
        added = np.flatnonzero(rows == NEW)
        crossed = features @ features[added].T
        products = np.zeros((len(rows), len(rows)), f32)
        products[added] = crossed.T
        products[:, added] = crossed
        _add_kept(self.products, rows, 0, products)
        _mirror(products)

        # P loses R R^T with the examples that go, and gains A A^T with those that come.
        removal = self._removal(rows)
        addition = self._addition(rows, products[added].T.astype(np.float64) + 1, removal)
        left, right = np.hstack([addition, removal]), np.hstack([addition, -removal])
        inverse = np.empty(products.shape)
        for start in range(0, len(rows), _BAND):
            stop = start + _BAND
            np.matmul(left[start:stop], right[:stop].T, out=inverse[start:stop, :stop])
            _add_kept(self.inverse, rows, start, inverse[start:stop])
        _mirror(inverse)
        return Gram(products, inverse, self.penalty)

    def fit(self, targets: Array, groups: Array) -> tuple[Array, Array]:
        """Each example's share in the weights, [example, class], and its held-out residuals."""
        shares = self.inverse @ targets

        # The plain residuals are penalty * shares, and I - H is penalty * P.
        def block(members: Array) -> Array:
            return self.inverse.take(members[:, :, None] * len(self) + members[:, None, :])

        return shares.astype(f32), held_out(shares, groups, block).astype(f32)

    def _removal(self, rows: Array) -> Array:
        """R = P_kr P_rr^(-1/2), for the kept examples k and the removed ones r."""
        removed = np.setdiff1d(np.arange(len(self)), rows, assume_unique=True)
        lines = self.inverse[removed]
        return _in_new_order((_inverse_root(lines[:, removed]) @ lines).T, rows)

    def _addition(self, rows: Array, crossed: Array, removal: Array) -> Array:
        """A = [U; -I] S^(-1/2), with U = P K_ka and S = K_aa + penalty I - K_ak U."""
        added = rows == NEW
        in_old_order = np.zeros((len(self), crossed.shape[1]))
        in_old_order[rows[~added]] = crossed[~added]
        explained = _in_new_order(self.inverse @ in_old_order, rows)
        explained -= removal @ (removal.T @ crossed)
        identity = np.eye(crossed.shape[1])
        unexplained = crossed[added] + self.penalty * identity - crossed.T @ explained
        explained[added] = -identity
        return explained @ _inverse_root(unexplained).T


def _in_new_order(matrix: Array, rows: Array) -> Array:
    return matrix[rows] * (rows != NEW)[:, None]


def _inverse_root(matrix: Array) -> Array:
    """W, such that W^T W is the inverse."""
    return np.linalg.inv(np.linalg.cholesky(matrix))


@kernel
def _add_kept(old: Array, rows: Array, start: int, band: Array) -> None:
    """Add the kept examples' entries to the lower triangle of the rows from `start`."""
    for i in range(len(band)):
        if rows[start + i] == NEW:
            continue
        source, target = old[rows[start + i]], band[i]
        for j in range(start + i + 1):
            if rows[j] != NEW:
                target[j] += source[np.uint64(rows[j])]


@kernel
def _mirror(matrix: Array) -> None:
    """Copy the lower triangle over the upper one."""
    for first in range(0, len(matrix), _TILE):
        for j in range(first + 1, len(matrix)):
            for i in range(first, min(first + _TILE, j)):
                matrix[np.uint64(i), np.uint64(j)] = matrix[np.uint64(j), np.uint64(i)]

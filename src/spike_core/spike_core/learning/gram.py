"""The examples' inner products and the ridge's inverse, kept up as examples come and go."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.errors import SpikeError
from spike_core.learning.holdout import held_out
from spike_core.learning.matrices import NEW, add_kept, mirror, runs_of

_BAND = 96  # rows that are updated at once; a band stays in the processor's cache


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
        """Adding a band of examples at a time is quicker than inverting, too."""
        gram = cls(np.empty((0, 0), f32), np.empty((0, 0)), penalty)
        for start in range(0, len(features), _BAND):
            rows = np.arange(min(start + _BAND, len(features)))
            rows[start:] = NEW
            gram = gram.updated(features[: len(rows)], rows)
        return gram

    def __len__(self) -> int:
        return len(self.products)

    def updated(self, features: Array, rows: Array) -> "Gram":
        """For these features. `rows` has each example's row so far, or NEW."""
        added, runs = np.flatnonzero(rows == NEW), runs_of(rows)
        crossed = features @ features[added].T
        products = np.zeros((len(rows), len(rows)), f32)
        products[added] = crossed.T
        products[:, added] = crossed
        add_kept(self.products, rows, runs, 0, products)
        mirror(products)

        # P loses R R^T with the examples that go, and gains A A^T with those that come.
        removal = self._removal(rows)
        addition = self._addition(rows, products[added].T.astype(np.float64) + 1, removal)
        left, right = np.hstack([addition, removal]), np.hstack([addition, -removal])
        inverse = np.empty(products.shape)
        for start in range(0, len(rows), _BAND):
            stop = start + _BAND
            np.matmul(left[start:stop], right[:stop].T, out=inverse[start:stop, :stop])
            add_kept(self.inverse, rows, runs, start, inverse[start:stop])
        mirror(inverse)
        return Gram(products, inverse, self.penalty)

    def fit(self, targets: Array, groups: Array) -> tuple[Array, Array]:
        """Each example's share in the weights, [example, class], and its held-out residuals."""
        shares = self.inverse @ targets
        # The plain residuals are penalty * shares, and I - H is penalty * P.
        return shares.astype(f32), held_out(shares, groups, self.inverse)

    def _removal(self, rows: Array) -> Array:
        """R = P_kr P_rr^(-1/2), for the kept examples k and the removed ones r."""
        removed = np.delete(np.arange(len(self)), rows[rows != NEW])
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
    """With zeros for the new examples."""
    ordered = np.zeros((len(rows), matrix.shape[1]))
    ordered[rows != NEW] = matrix[rows[rows != NEW]]
    return ordered


def _inverse_root(matrix: Array) -> Array:
    """W, such that W^T W is the inverse."""
    return np.linalg.inv(np.linalg.cholesky(matrix))

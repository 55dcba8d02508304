"""The controlled estimator: control variates, which take most of the luck out of a mean.

The kernel gives each timeline some sums of luck, whose true means are zero. A timeline's *controlled value* is its
value less what its luck explains, by a regression on the other timelines of its block. As no timeline is corrected by a
fit to itself, controlled values have the true mean, and their spread includes the fit's own error. So the usual
formulas give the mean of controlled values and its interval, and those of paired differences between them.
Spreads and percentiles must come from the timelines as they were.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import blas
from .statistics import Values

Estimator = Literal["plain", "controlled"]
Luck = NDArray[np.floating[Any]]  # By sum and timeline.

FEWEST_CONTROLLED = 128  # With fewer timelines, the plain estimator is used.
_BLOCK_TIMELINES = 8192  # One fit takes at most so many, which bounds memory.
_BLOCK_STEP = 64  # Blocks start on multiples of the widest lanes.
_TIMELINES_PER_CONTROL = 2  # Beyond that, the last controls are left out.
_RIDGE = 1e-9  # Lets controls repeat each other.
_MOST_DRIFT = 5  # In standard errors. A control that is further from zero rests on an event that has not been seen.
# A control counts for nothing if its spread comes from the first number of timelines, and in full from the second.
# A sudden cut would add noise to a pair whose sides fell on either side of it.
_SUPPORT = (4, 12)
_MOST_LEVERAGE = 0.9
# Widens the spread by this over the count: for Student's t, and because the timelines share most of their fits.
_SHORT_BLOCK_ALLOWANCE = 4
# A hundredth of the luck is left in. Were it all explained, the interval would be narrower than the kernel's rounding.
_MOST_TRUST = 0.99


class _Basis(NamedTuple):
    """Controls that are centred, uncorrelated and of at most unit length."""

    rows: Values  # By control and timeline.
    offsets: Values  # The mean that each had before it was centred.


def blocks(count: int, first: int = 0, size: int = _BLOCK_TIMELINES) -> list[range]:
    """Splits timelines `first` onwards into even blocks of up to about `size`: by default, those fitted apart."""
    number = math.ceil(count / size)
    starts = [first + count * block // number // _BLOCK_STEP * _BLOCK_STEP for block in range(number)]
    return [range(start, stop) for start, stop in pairwise([*starts, first + count])]


def controlled(values: Values, luck: Luck | None) -> Values:
    """The controlled values of one quantity, or of a row for each of several. Timelines are the last axis.

    Without luck they are the values themselves. The correction is linear, so parts still add up to their whole.
    """
    if luck is None or luck.shape[1] < FEWEST_CONTROLLED:
        return values
    spans = [slice(block.start, block.stop) for block in blocks(luck.shape[1])]
    with blas.one_thread():
        fitted = [_controlled_block(values[..., span], luck[:, span]) for span in spans]
    return fitted[0] if len(fitted) == 1 else np.concatenate(fitted, axis=-1)


def _controlled_block(values: Values, luck: Luck) -> Values:
    """Gets all the fits that leave one timeline out from the one fit that leaves none out."""
    count = luck.shape[1]
    rows, offsets = _basis(luck)
    if not len(rows):
        return values
    origin = values[..., :1]  # Measured from here, a constant stays exactly what it is.
    residuals = values - origin
    means = residuals.mean(axis=-1, keepdims=True)
    residuals -= means
    slopes = residuals @ rows.T
    residuals -= slopes @ rows
    leverage = np.minimum(1 / count + np.einsum("ij,ij->j", rows, rows), _MOST_LEVERAGE)
    weight_in_intercept = 1 / count - offsets @ rows
    residuals *= (1 + _SHORT_BLOCK_ALLOWANCE / count) * (1 - weight_in_intercept) / (1 - leverage)
    residuals += origin + (means - slopes @ offsets[:, np.newaxis])
    return residuals


def _basis(luck: Luck) -> _Basis:
    """The part of each control that those before it do not explain, as far as it can be trusted."""
    count = luck.shape[1]
    centred = luck.astype(np.float64)
    means = centred.mean(axis=1)
    centred -= means[:, np.newaxis]
    products = centred @ centred.T
    varying = np.flatnonzero(products.diagonal() > 0)  # NaN, from an overflow, is not above 0.
    kept = varying[: count // _TIMELINES_PER_CONTROL]
    while True:
        whitening = _whitening(products[np.ix_(kept, kept)])
        offsets = whitening @ means[kept]
        adrift = np.flatnonzero(np.abs(offsets) * count > _MOST_DRIFT)
        if not len(adrift):
            break
        kept = np.delete(kept, adrift[0])
    rows = whitening @ centred[kept]
    trust = np.sqrt(np.interp(_support(rows), _SUPPORT, (0, _MOST_TRUST)))
    rows *= trust[:, np.newaxis]
    return _Basis(rows=rows, offsets=offsets * trust)


def _whitening(products: Values) -> Values:
    """The triangular matrix that makes controls uncorrelated, given the sums of their products."""
    lengths = np.sqrt(products.diagonal())
    correlations = products / np.outer(lengths, lengths) + _RIDGE * np.eye(len(lengths))
    return np.linalg.inv(np.linalg.cholesky(correlations)) / lengths


def _support(rows: Values) -> Values:
    """How many timelines, in effect, each row's spread comes from."""
    squares = rows * rows
    return squares.sum(axis=1) ** 2 / np.maximum(np.einsum("ij,ij->i", squares, squares), np.finfo(float).tiny)

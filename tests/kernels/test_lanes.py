import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import TypingError, njit

from petbalance.kernels import lanes
from petbalance.kernels.lanes import (
    WIDTH,
    as_lanes,
    ceil,
    count,
    floor,
    lane_numbers,
    minimum,
    only,
    scale,
    splat,
    to_float,
    where,
)


@pytest.mark.slow
def test_operators_match_numpy():
    @njit
    def compute(x, y, out):
        a, b = as_lanes(x)[0], as_lanes(y)[0]
        as_lanes(out)[0] = where((a > b) | ~(a != 3), floor(a / 4) - ceil(b * 0.3), minimum(-a, b) + 2)

    x, y = np.random.default_rng(1).integers(-20, 20, (2, WIDTH)).astype(np.float32)
    out = np.empty_like(x)
    compute(x, y, out)
    expected = np.where((x > y) | (x == 3), np.floor(x / 4) - np.ceil(y * np.float32(0.3)), np.minimum(-x, y) + 2)
    np.testing.assert_array_equal(out, expected)


def test_masks_select_and_count_as_in_numpy():
    @njit
    def compute(whole, real):
        x = lane_numbers() - 5
        as_lanes(whole)[0] = only(x <= 2, x) + count(x >= 0) + only(x != 1, 100)
        as_lanes(real)[0] = only(x != -2, to_float(x))

    whole, real, x = np.empty(WIDTH, np.int32), np.empty(WIDTH, np.float32), np.arange(WIDTH) - 5
    compute(whole, real)
    np.testing.assert_array_equal(whole, x * (x <= 2) + (x >= 0) + 100 * (x != 1))
    np.testing.assert_array_equal(real, x * (x != -2))


def test_scale_does_not_overflow():
    @njit
    def compute(out):
        as_lanes(out)[0] = scale(lane_numbers() + 14_000_000, 999_999, 1_000_000)

    out = np.empty(WIDTH, np.int32)
    compute(out)
    assert out.tolist() == [(14_000_000 + lane) * 999_999 // 1_000_000 for lane in range(WIDTH)]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: lane_numbers() * 0.75,
        lambda: lane_numbers() + to_float(lane_numbers()),
        lambda: lane_numbers() / 2,
        lambda: (lane_numbers() > 0) + 1,
        lambda: where(splat(True), lane_numbers(), 0.5),
        lambda: where(lane_numbers(), 1, 2),
    ],
)
def test_mixed_kinds_are_refused(mistake):
    with pytest.raises(TypingError):
        njit(no_cpython_wrapper=True)(mistake).compile(())


@pytest.mark.slow
def test_the_cache_notices_an_edit_to_a_callee(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    for name in ("jit.py", "lanes.py", "linking.py"):
        shutil.copy(Path(lanes.__file__).with_name(name), package)
    (package / "__init__.py").write_text(
        "from .callee import answer\nfrom .jit import entry_point\n@entry_point\ndef entry():\n    return answer()\n"
    )

    def answer_after_writing(number):
        (package / "callee.py").write_text(f"from .jit import called\n@called\ndef answer():\n    return {number}\n")
        script = "from toy import entry; print(entry(), sum(entry.stats.cache_hits.values()))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    assert [answer_after_writing(number) for number in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]

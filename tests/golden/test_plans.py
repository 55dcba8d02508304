import pytest
from golden import plans


@pytest.mark.slow
def test_no_plan_has_moved():
    assert plans.moved() == []

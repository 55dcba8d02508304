from golden import plans


def test_no_plan_has_moved():
    assert plans.moved() == []

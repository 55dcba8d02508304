"""What the workbench's server refuses. These need no browser."""

import http.client
import json
import socket
from urllib.parse import urlencode, urlsplit

import pytest

import petbalance

pytest.importorskip("bokeh")


@pytest.fixture(scope="module")
def port():
    with petbalance.workbench("cat") as workbench:
        assert workbench.url in workbench._repr_html_()
        yield urlsplit(workbench.url).port


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode()


def file_path(name, **choices):
    return f"/files/{name}?{urlencode({'choices': json.dumps(choices)})}"


TUNING = file_path("tuning.toml", scenario="cat", tuning={"claw.cost": 20})


@pytest.mark.slow
def test_its_own_page_gets_a_file(port):
    assert get(port, TUNING, Origin=f"http://localhost:{port}") == (200, '[tuning]\n"claw.cost" = 20\n')


@pytest.mark.parametrize("path", ["/", "/ws", "/autoload.js", TUNING])
@pytest.mark.parametrize(
    "headers", [{"Host": "example.org"}, {"Origin": "http://example.org"}, {"Sec_Fetch_Site": "cross-site"}]
)
def test_other_hosts_and_origins_are_refused(port, path, headers):
    assert get(port, path, **headers)[0] == 403


def test_a_page_names_no_file(port, tmp_path):
    (tmp_path / "secret.toml").write_text('name = "secret"')
    for choices in ({"scenario": str(tmp_path / "secret.toml")}, {"scenario": "cat", "extends": "wolf"}):
        assert get(port, file_path("scenario.json", **choices))[0] == 400
    assert get(port, "/files/scenario.json?choices=%5B")[0] == 400


def test_a_bad_start_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(petbalance.ScenarioError, match="another"):
        petbalance.workbench("cat", port=taken.getsockname()[1])
    with pytest.raises(petbalance.ScenarioError, match="rotation"):
        petbalance.workbench("mage/fire")
    with pytest.raises(petbalance.StorageError):
        petbalance.workbench("cat", sweeps=tmp_path)


@pytest.mark.parametrize(
    ("tuning", "problem"),
    [
        ({"claw.cost": -5}, "claw.cost"),
        ({"claw.cost": 10**200}, "cannot be read"),
        (dict.fromkeys(map(str, range(501)), 1), "at most 500"),
        ({"claw.cost": [1] * 13_000}, "address of over 50,000 characters"),
    ],
)
def test_bad_edits_give_a_reason_and_no_file(port, tuning, problem):
    status, text = get(port, file_path("tuning.toml", scenario="cat", tuning=tuning).replace("%2C+", "%2C"))
    assert status == 400 and problem in text

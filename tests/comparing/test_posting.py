import sys
import threading
import time

import pytest
from comparing.github_stand_in import BOT, StandIn
from helpers import GAME

import petbalance
from petbalance.jobs.compare.comment import Request, plan
from petbalance.runtime.job import Cancelled, Context, execute

MARKER = "<!-- petbalance:compare -->"
PERSON = {"login": "reviewer", "type": "User"}
BAD_GATEWAY = 502, b"<html>Bad gateway</html>", {}

pytestmark = pytest.mark.slow  # Each needs two drawn comparisons, and a server.


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = [tmp_path_factory.mktemp("comparison") for _ in range(2)]
    for folder, armor in zip(made, (0, 20_000), strict=True):
        petbalance.compare("cat", overrides={"target.armor": armor}, timelines=50).save(folder)
    return made


@pytest.fixture
def post(cli, github, folders):
    return lambda *options, which=0: cli("comment", folders[which], "--pull-request", 7, *options)


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


def test_one_comment_is_kept_up_to_date_with_its_plot(post, github, folders):
    bodies = []
    for which, verdict in enumerate(("higher", "lower")):
        assert post(which=which)[0] == 0
        (comment,) = github.comments
        assert comment["body"].startswith(MARKER) and verdict in comment["body"]
        bodies.append(comment["body"])
    # The first plot is still there for the comment's edit history.
    assert [github.image_in(body) for body in bodies] == [(made / "comparison.png").read_bytes() for made in folders]
    assert bodies[1].removeprefix(MARKER) in github.summary.read_text()


def test_its_own_comment_is_found_on_a_later_page_among_lookalikes(post, github):
    github.add_comment(f"{MARKER}\npasted", PERSON)
    github.add_comment(f"{MARKER}\nby a deleted account", None)
    github.add_comment(f"> {MARKER}\nquoted", BOT)
    for _ in range(230):
        github.add_comment("chatter", PERSON)
    own = github.add_comment(f"{MARKER}\nstale", BOT)
    others = [comment["body"] for comment in github.comments[:-1]]
    assert post()[0] == 0
    assert "higher" in own["body"] and [comment["body"] for comment in github.comments[:-1]] == others
    assert sum("comments?" in request for request in github.requests) == 3


def test_a_personal_token_edits_only_that_persons_comment(post, github):
    github.user = PERSON
    theirs = github.add_comment(f"{MARKER}\nthe bot's", BOT)
    assert post()[0] == post(which=1)[0] == 0
    assert len(github.comments) == 2 and "the bot's" in theirs["body"] and "lower" in github.comments[1]["body"]


def test_each_key_has_its_own_comment(post, github):
    assert post()[0] == post("--key", "compare-raid")[0] == post()[0] == 0
    assert len(github.comments) == 2
    assert post("--key", "a --> b")[0] == 2


def test_a_read_only_token_falls_back_to_the_job_summary(post, github):
    github.may_write = set()
    status, _, errors = post()
    assert status == 0 and "job summary" in errors and not github.comments
    summary = github.summary.read_text()
    assert "higher" in summary and "![" not in summary and "/actions/runs/99" in summary


def test_without_write_access_to_contents_the_comment_links_to_the_plot(post, github):
    github.may_write = {"issues"}
    assert "contents: write" in post()[2]
    assert "![" not in github.comments[0]["body"] and "The plot and the full report" in github.comments[0]["body"]


def test_a_push_writes_only_the_summary(cli, github, folders):
    assert cli("comment", folders[0])[0] == 0
    assert "higher" in github.summary.read_text() and not github.requests


def test_with_nowhere_to_report_it_fails(post, github, monkeypatch):
    github.may_write = set()
    monkeypatch.delenv("GITHUB_STEP_SUMMARY")
    status, _, errors = post()
    assert status == 2 and "pull-requests: write" in errors


@pytest.mark.parametrize("token", ["expired-token", "", "two\nlines"])
def test_a_bad_token_is_an_error_and_is_not_printed(post, github, monkeypatch, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    status, _, errors = post()
    assert status == 2 and "GITHUB_TOKEN" in errors and not (token and token in errors)
    assert "higher" in github.summary.read_text()


def test_rate_limits_are_waited_out(post, github, waits):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 40)}
    github.mishaps = [
        ("POST .*blobs", lambda _: (429, {"message": "Slow down"}, {"Retry-After": "3"})),
        ("GET .*comments", lambda _: (403, {"message": "API rate limit exceeded"}, spent)),
        ("POST .*comments", lambda _: (403, {"message": "You have exceeded a secondary rate limit"}, {})),
    ]
    assert post()[0] == 0 and github.image_in(github.comments[0]["body"])
    assert waits[0] == 3 and 20 < waits[1] <= 41 and waits[2:] == [60]


def test_no_rate_limit_is_waited_for_longer_than_a_minute(post, github, waits):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    github.mishaps = [("GET .*comments", lambda _: (403, {"message": "API rate limit exceeded"}, spent))]
    status, _, errors = post()
    assert status == 0 and "Try again later" in errors and not waits
    github.mishaps = [("GET .*comments", lambda _: (403, {"message": "Wait"}, {"Retry-After": "3000"}))] * 4
    status, _, errors = post()
    assert status == 0 and "Try again later" in errors and waits == [60, 60, 60]


def test_an_outage_falls_back_to_the_job_summary(post, github, waits):
    github.mishaps = [("GET .*comments", lambda _: BAD_GATEWAY)] * 4
    status, _, errors = post()
    assert status == 0 and "502" in errors and waits == [2, 4] and not github.comments
    assert github.image_in(github.summary.read_text())


def test_a_comment_written_despite_an_error_is_not_written_twice(post, github, waits):
    github.mishaps = [("POST .*comments", lambda proper: proper() and BAD_GATEWAY)]
    assert "Posted" in post()[2] and len(github.comments) == 1


def test_a_comment_deleted_meanwhile_is_written_again(post, github, waits):
    post()
    github.mishaps = [("PATCH .*comments", lambda proper: github.comments.clear() or proper())]
    assert post(which=1)[0] == 0 and "lower" in github.comments[0]["body"]


@pytest.mark.parametrize("earlier_posts", [0, 1])
def test_a_plot_pushed_meanwhile_by_another_run_is_kept(post, github, earlier_posts):
    for _ in range(earlier_posts):
        post()
    theirs = github.store({"tree": "", "parents": list(github.refs.values())})
    github.mishaps = [
        ("git/refs", lambda proper: github.refs.update({"refs/heads/petbalance-plots": theirs}) or proper())
    ]
    assert post(which=1)[0] == 0
    assert github.image_in(github.comments[0]["body"]) and theirs in github.history()


def test_the_token_stays_within_the_api(post, github):
    link = {"Link": f'<{github.url}/elsewhere>; rel="next"'}
    github.mishaps = [("GET .*comments", lambda _: (200, [github.add_comment("chatter", PERSON)], link))]
    assert "outside the API" in post()[2]
    assert not any("elsewhere" in request for request in github.requests)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("status", [200, 301, 302])
def test_the_token_follows_no_link_or_redirect_to_another_server(post, github, tmp_path, host, status):
    with StandIn(tmp_path / "unused.md") as other:
        address = f"{other.repo_url}/issues/7/comments?page=2".replace("127.0.0.1", host)
        headers = {"Link": f'<{address}>; rel="next"'} if status == 200 else {"Location": address}
        github.mishaps = [("GET .*comments", lambda _: (status, [github.add_comment("chatter", PERSON)], headers))]
        errors = post()[2]
    assert not github.mishaps and not other.requests
    assert status != 200 or "outside the API" in errors


def test_python_posts_too_and_warns_of_what_it_could_not_do(github, folders):
    assert petbalance.comment(folders[0], pull_request=7, key="raid") == github.comments[0]["html_url"]
    assert github.comments[0]["body"].startswith("<!-- petbalance:raid -->")
    github.may_write = {"git"}
    with pytest.warns(UserWarning, match="pull-requests: write"):
        assert petbalance.comment(folders[0], pull_request=7) is None
    with pytest.raises(petbalance.ScenarioError, match="pull_request"):
        petbalance.comment(folders[0], pull_request=0)


def test_a_cancelled_job_posts_no_comment(github, folders):
    request = Request(folder=folders[0], pull_request=7, environment=github.environment)
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        execute(plan(request, GAME), Context(on_progress=lambda _: cancel.set(), cancel=cancel))
    assert not github.requests


def test_a_missing_extra_is_named_and_the_summary_is_still_written(post, github, monkeypatch):
    monkeypatch.setitem(sys.modules, "github", None)
    status, _, errors = post()
    assert status == 2 and "petbalance[github]" in errors and "higher" in github.summary.read_text()

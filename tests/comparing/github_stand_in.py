"""A loopback server with the paging, limits and errors that GitHub's REST API documents."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "stand-in-token"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
NOT_FOUND = 404, {"message": "Not Found"}, {}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}, {"X-RateLimit-Remaining": "998"}


class StandIn:
    def __init__(self, summary):
        self.summary = summary
        self.user = BOT
        self.may_write = {"git", "issues"}
        self.comments, self.objects, self.refs, self.requests = [], {}, {}, []
        self.mishaps = []  # (pattern of a request, function of its proper handler), each used once
        self._server = HTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.repo_url = f"{self.url}/api/v3/repos/guild/core"
        self.environment = {
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": "guild/core",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_RUN_ID": "99",
            "GITHUB_STEP_SUMMARY": str(summary),
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_comment(self, body, user):
        number = max((comment["id"] for comment in self.comments), default=0) + 1
        addresses = {"url": f"{self.repo_url}/issues/comments/{number}", "html_url": f"{self.url}/comment/{number}"}
        self.comments.append({"id": number, "body": body, "user": user, **addresses})
        return self.comments[-1]

    def store(self, content):
        sha = hashlib.sha1(json.dumps(content).encode()).hexdigest()
        self.objects[sha] = content
        return sha

    def history(self, branch="petbalance-plots"):
        commits = [self.refs[f"refs/heads/{branch}"]]
        while parents := self.objects[commits[-1]]["parents"]:
            commits.append(parents[0])
        return commits

    def image_in(self, body):
        """What a reader would see, provided that a branch keeps it from being collected."""
        commit, path = re.search(rf"!\[.*\]\({self.url}/guild/core/blob/(\w+)/(.+)\?raw=true\)", body).groups()
        assert commit in self.history()
        (blob,) = (
            entry["sha"] for entry in self.objects[self.objects[commit]["tree"]]["tree"] if entry["path"] == path
        )
        return base64.b64decode(self.objects[blob]["content"])

    def _answer(self, method, target, headers, body):
        path, query = urlsplit(target).path, parse_qs(urlsplit(target).query)
        if not headers.get("User-Agent"):
            return 403, {"message": "Please make sure your request has a User-Agent header"}, {}
        if headers.get("Authorization") not in (f"Bearer {TOKEN}", f"token {TOKEN}"):
            return 401, {"message": "Bad credentials"}, {}
        if path == "/api/v3/user":
            return FORBIDDEN if self.user is BOT else (200, self.user, {})
        # Links to further pages name the repository by its id.
        if not (found := re.fullmatch(r"/api/v3/(?:repos/guild/core|repositories/1)/(git|issues)/(.+)", path)):
            return NOT_FOUND
        area, rest = found.groups()
        if method != "GET" and area not in self.may_write:
            return FORBIDDEN
        return self._git(method, rest, body) if area == "git" else self._issues(method, rest, query, body)

    def _issues(self, method, path, query, body):
        if body and len(body["body"]) > 65_536:
            return 422, {"message": "Validation Failed", "errors": [{"field": "body"}]}, {}
        if (method, path) == ("GET", "7/comments"):
            size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
            last = max(-(-len(self.comments) // size), 1)
            pages = {"prev": page - 1, "next": page + 1, "last": last, "first": 1}
            address = f"{self.url}/api/v3/repositories/1/issues/7/comments?per_page={size}&page="
            links = [f'<{address}{to}>; rel="{rel}"' for rel, to in pages.items() if 1 <= to <= last and to != page]
            return 200, self.comments[(page - 1) * size : page * size], {"Link": ", ".join(links)} if links else {}
        if (method, path) == ("POST", "7/comments"):
            return 201, self.add_comment(body["body"], self.user), {}
        for comment in self.comments:
            if (method, path) == ("PATCH", f"comments/{comment['id']}"):
                comment["body"] = body["body"]
                return 200, comment, {}
        return NOT_FOUND

    def _git(self, method, path, body):
        if method == "POST" and path in ("blobs", "trees", "commits"):
            return 201, {"sha": self.store(body)}, {}
        if (method, path) == ("POST", "refs"):
            if body["ref"] in self.refs:
                return 422, {"message": "Reference already exists"}, {}
            self.refs[body["ref"]] = body["sha"]
            return 201, {"ref": body["ref"]}, {}
        if method == "GET" and (sha := path.removeprefix("commits/")) in self.objects:
            return 200, {"sha": sha}, {}
        if method == "GET" and (ref := path.replace("ref/", "refs/", 1)) in self.refs:
            return 200, {"ref": ref, "url": f"{self.repo_url}/git/{ref}", "object": {"sha": self.refs[ref]}}, {}
        if method == "PATCH" and path in self.refs:
            if self.refs[path] not in self.objects[body["sha"]]["parents"] and not body.get("force"):
                return 422, {"message": "Update is not a fast forward"}, {}
            self.refs[path] = body["sha"]
            return 200, {"ref": path}, {}
        return NOT_FOUND

    def _handler(stand_in):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                stand_in.requests.append(request := f"{self.command} {self.path}")

                def proper():
                    return stand_in._answer(self.command, self.path, self.headers, body)

                due = next((mishap for mishap in stand_in.mishaps if re.search(mishap[0], request)), None)
                if due:
                    stand_in.mishaps.remove(due)
                status, answer, headers = due[1](proper) if due else proper()
                content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": str(len(content))}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PATCH = respond

            def log_message(self, *_):
                pass

        return Handler

"""A loopback stand-in for the Hub that takes commits and tags. It holds one dataset repository.

Its replies are written from the client's source; none was recorded from the real Hub. Large files travel by LFS,
since it does not speak Xet.
"""

import base64
import hashlib
import json
import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from tests.standins.loopback import Loopback, QuietHandler

TOKEN = "hf_" + "t" * 34
REPO = "lab/exams"
API = f"/api/datasets/{REPO}"
HANG_UP = 0


@dataclass
class Commit:
    files: dict[str, bytes]
    header: dict


@dataclass
class Fault:
    """Answer `status` to the next `times` requests that match, before or `after` doing what they ask."""

    pattern: str
    status: int
    times: int = 1000
    after: bool = False
    headers: tuple = ()


def sha256(body):
    return hashlib.sha256(body).hexdigest()


def is_large(path):
    return path.endswith(".parquet")


class StandInHub(Loopback):
    def __init__(self):
        super().__init__(Handler)
        self.commits, self.tags, self.blobs, self.faults, self.requests = {}, {}, {}, [], []
        self.private, self.ignored = None, ()

    @property
    def head(self):
        return next(reversed(self.commits))

    def resolve(self, revision):
        return self.head if revision == "main" else self.tags.get(revision, revision)

    def read(self, revision="main"):
        return self.commits[self.resolve(revision)].files

    def commit(self, changes, header=None):
        """None deletes a file."""
        files = (self.read() if self.commits else {".gitattributes": b"*.parquet filter=lfs\n"}) | changes
        oid = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[oid] = Commit({path: body for path, body in files.items() if body is not None}, header or {})
        return oid

    def answer(self, method, path, body, authorization):
        """The status, body and headers."""
        if path.startswith("/blobs/"):
            self.blobs[sha256(body)] = body
            return 200, {}, {}
        if authorization not in (None, f"Bearer {TOKEN}"):
            return 401, {}, {"X-Error-Message": "Invalid credentials in Authorization header"}
        if path == "/api/validate-yaml":
            card = json.loads(body)["content"]
            wrong = "\nlicense: ours\n" in card or ("\nlicense: other\n" in card and "\nlicense_name: " not in card)
            return 400 if wrong else 200, {"errors": [{"message": '"license" is not allowed'}] * wrong}, {}
        if not authorization and (method == "POST" or self.private or not self.commits):
            return 401, {}, {"X-Error-Message": "Invalid username or password."}
        if path == "/api/repos/create":
            self.private = json.loads(body)["visibility"] == "private"
            self.commit({})
            return 200, {"url": f"{self.url}/datasets/{REPO}"}, {}
        if not self.commits or REPO not in path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        return self.change(path, body) if method == "POST" else self.show(path)

    def show(self, path):
        if path == API:
            return 200, {"id": REPO, "sha": self.head, "private": self.private}, {}
        if path == f"{API}/refs":
            tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": oid} for tag, oid in self.tags.items()]
            return 200, {"branches": [], "converts": [], "tags": tags}, {}
        verb, revision, name = re.search(rf"{REPO}/(\w+)/([^/]+)/?(.*)", path).groups()
        if self.resolve(revision) not in self.commits:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        files = self.read(revision)
        if verb == "tree":
            return 200, [self.describe(*file) for file in files.items()], {}
        if name not in files:
            return 404, {}, {"X-Error-Code": "EntryNotFound"}
        return 200, files[name], {"ETag": f'"{sha256(files[name])}"', "X-Repo-Commit": self.resolve(revision)}

    def describe(self, path, body):
        entry = {"type": "file", "path": path, "size": len(body)}
        if is_large(path):
            return entry | {"oid": "0" * 40, "lfs": {"oid": sha256(body), "size": len(body), "pointerSize": 130}}
        return entry | {"oid": hashlib.sha1(f"blob {len(body)}\0".encode() + body).hexdigest()}

    def change(self, path, body):
        if "/commit/" in path:
            return self.take_commit([json.loads(line) for line in body.splitlines()])
        given = json.loads(body)
        if "/tag/" in path:
            if given["tag"] in self.tags:
                return 409, {}, {}
            self.tags[given["tag"]] = self.resolve(path.rpartition("/")[2])
            return 200, {}, {}
        if "/preupload/" in path:
            files = [
                {
                    "path": name,
                    "uploadMode": "lfs" if is_large(name) else "regular",
                    "shouldIgnore": name in self.ignored,
                }
                for name in (file["path"] for file in given["files"])
            ]
            return 200, {"files": files}, {}
        objects = [
            blob | {"actions": {"upload": {"href": f"{self.url}/blobs/{blob['oid']}"}}} for blob in given["objects"]
        ]
        return 200, {"objects": objects}, {}

    def take_commit(self, lines):
        header, changes = lines[0]["value"], {}
        if header.get("parentCommit", self.head) != self.head:
            return 412, {}, {}
        for line in lines[1:]:
            file = line["value"]
            match line["key"]:
                case "file":
                    changes[file["path"]] = base64.b64decode(file["content"])
                case "lfsFile":
                    changes[file["path"]] = self.blobs[file["oid"]]
                case "deletedFile" if file["path"] in self.read():
                    changes[file["path"]] = None
                case _:
                    return 404, {}, {"X-Error-Code": "EntryNotFound"}
        oid = self.commit(changes, header)
        return 200, {"commitOid": oid, "commitUrl": f"{self.url}/datasets/{REPO}/commit/{oid}"}, {}


class Handler(QuietHandler):
    def handle_any(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.read_body()
        request = f"{self.command} {path}"
        hub.requests.append(request)
        fault = next((fault for fault in hub.faults if fault.times and re.search(fault.pattern, request)), None)
        if not fault or fault.after:
            status, reply, headers = hub.answer(self.command, path, body, self.headers["Authorization"])
        if fault:
            fault.times -= 1
            status, reply, headers = fault.status, {"error": "A fault of the stand-in"}, dict(fault.headers)
        if status == HANG_UP:
            return
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.reply(status, headers | {"Content-Type": "application/json"}, reply)

    do_GET = do_HEAD = do_POST = do_PUT = handle_any

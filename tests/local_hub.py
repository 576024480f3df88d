"""A stand-in for Hugging Face, on loopback."""

import hashlib
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from literatim.models import hub


class Hub(ThreadingHTTPServer):
    def __init__(self, monkeypatch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.fault, self._monkeypatch = {}, [], None, monkeypatch
        self.headers = []

    def publish(self, name, *contents, pinned=True):
        """Serve a model's files. Unless `pinned` is false, its hash becomes theirs."""
        model = hub.PUBLISHED[name]
        for file, content in zip(model.files, contents, strict=True):
            self.files[f"/{model.repository}/resolve/{model.revision}/{file}"] = content
        if pinned:
            model = replace(model, sha256=hashlib.sha256(contents[0]).hexdigest())
            for table in (hub.PUBLISHED, hub.RECOGNISERS):
                if name in table:
                    self._monkeypatch.setitem(table, name, model)
        return model


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content, fault = self.server.files.get(self.path, b""), self.server.fault
        self.server.headers.append(self.headers)
        is_busy = fault == "busy" and len(self.server.headers) == 1
        self.send_response(503 if is_busy else 200 if content else 404)
        self.send_header("Content-Length", len(content))
        if fault != "portal":  # such as a hotel's login page
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.end_headers()

    def do_GET(self):
        self.server.requests.append(self.path)
        self.do_HEAD()
        time.sleep(0.2 * (self.server.fault == "slow"))
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_):
        pass

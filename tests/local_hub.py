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
    def do_GET(self):
        self.server.requests.append(self.path)
        content, fault = self.server.files.get(self.path, b""), self.server.fault
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2])
        time.sleep({"stall": 0.5, "slow": 0.2}.get(fault, 0))
        if fault in (None, "slow"):
            self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass

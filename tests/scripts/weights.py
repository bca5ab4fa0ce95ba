"""Tests how scripts/lib/ollama.sh downloads weights and chooses their chat template, with a hub on loopback."""

import hashlib
import json
import os
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = b"made-up weights"
DIGEST = hashlib.sha256(WEIGHTS).hexdigest()
COMMIT = "c" * 40


class Hub(BaseHTTPRequestHandler):
    """`org/old` was renamed to `org/new`, and `org/bad` arrives damaged."""

    def log_message(self, format: str, *args: object) -> None:
        pass

    def answer(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_GET(self) -> None:
        if "/org/old" in self.path:
            self.answer(307, {"Location": self.path.replace("/org/old", "/org/new")})
        elif "/org/new" not in self.path and "/org/bad" not in self.path:
            self.answer(404, {"X-Error-Code": "RepoNotFound"})
        elif "/resolve/" in self.path:
            body = WEIGHTS.upper() if "/org/bad" in self.path else WEIGHTS
            self.answer(200, {"ETag": f'"{DIGEST}"', "X-Repo-Commit": COMMIT}, body)
        elif "/tree/" in self.path:
            lfs = {"oid": DIGEST, "size": len(WEIGHTS), "pointerSize": 130}
            entry = {"type": "file", "path": "m.gguf", "oid": COMMIT, "size": len(WEIGHTS), "lfs": lfs}
            self.answer(200, {}, json.dumps([entry]).encode())
        else:
            self.answer(200, {}, json.dumps({"id": "org/new", "sha": COMMIT}).encode())

    do_HEAD = do_GET


class Weights(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        hub = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Hub))
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        self.addCleanup(hub.shutdown)
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(self.folder / "home"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_UPDATE_CHECK": "1",
            "XDG_CACHE_HOME": str(self.folder),
            "XDG_DATA_HOME": str(ROOT / "target" / "hub-test"),
        }

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        script = 'set -euo pipefail; source scripts/lib/tools.sh; source scripts/lib/ollama.sh; "$@"'
        command = ["bash", "-c", script, "test", *words]
        return subprocess.run(command, cwd=ROOT, env=self.environment, capture_output=True, text=True, check=False)

    def test_a_renamed_repository_is_followed_and_verified(self) -> None:
        outcome = self.call("download_weights", "org/old/m.gguf")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        self.assertEqual((self.folder / "triplecheck/weights/org/old/m.gguf").read_bytes(), WEIGHTS)

    def test_damaged_or_missing_weights_are_refused(self) -> None:
        damaged = self.call("download_weights", "org/bad/m.gguf")
        self.assertIn("could not be verified", damaged.stderr)
        self.assertIn(DIGEST, damaged.stderr)
        self.assertEqual(self.call("download_weights", "org/none/m.gguf").returncode, 1)

    def template(self, config: dict[str, str]) -> str:
        (self.folder / "tokenizer_config.json").write_text(json.dumps(config))
        return self.call("chat_template", str(self.folder)).stdout

    def test_the_template_follows_how_a_reply_begins(self) -> None:
        self.assertIn("{{ .Role }}\n", self.template({"chat_template": "{{ '<|im_start|>assistant\n' }}"}))
        self.assertIn("{{ .Role }}<|im_sep|>", self.template({"chat_template": "<|im_start|>assistant<|im_sep|>"}))
        self.assertEqual(self.template({"token": "<|im_start|>", "chat_template": "{{ '<|assistant|>\n' }}"}), "")
        (self.folder / "m.gguf").write_bytes(b"GGUF\0\xff<|im_start|>assistant\n\0")
        self.assertIn("{{ .Role }}\n", self.call("chat_template", str(self.folder / "m.gguf")).stdout)


if __name__ == "__main__":
    unittest.main()

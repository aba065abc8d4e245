"""Modules run in headless Chromium: the example page, and random kernels."""

import functools
import http.server
import os
import queue
import shutil
import signal
import subprocess
import threading

import pytest

from Bindings.node import write_trials
from Bindings.test_random_wasm import build_trials

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Debian's chromium")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
PAGE = """<!doctype html><iframe src="index.html"></iframe><script>
const report = (text) => fetch("report", { method: "POST", body: text });
onload = () => import("./script.mjs").then((ran) => report(ran.default), (e) => report(e.stack));
</script>"""
TYPING = """
const form = frames[0].document.querySelector("form");
while (form.quote.value === "…") await new Promise((wake) => setTimeout(wake, 10));
const shown = [form.quote.value];
for (const [name, value] of [
  ["amount", "18446744073709551615"],
  ["amount", "18446744073709551616"],
  ["amount", "1"],
  ["fee_bps", "10001"],
  ["fee_bps", "0.3"],
]) {
  form[name].value = value;
  form[name].dispatchEvent(new Event("input", { bubbles: true }));
  shown.push(form.quote.value);
}
export default shown.join("\\n");
"""


def visit(folder, script):
    """Serves `folder` on this machine alone, and gives what the script exports there."""
    reports = queue.Queue()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self):
            reports.put(self.rfile.read(int(self.headers["Content-Length"])).decode())

    (folder / "script.mjs").write_text(script)
    (folder / "test.html").write_text(PAGE)
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        command = ["chromium", *FLAGS, f"--user-data-dir={folder / 'profile'}"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)
        command += [f"http://127.0.0.1:{server.server_port}/test.html"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, process_group=0) as browser:
            try:
                return reports.get(timeout=240)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()


def test_the_example_page_and_random_kernels(root, tool, tmp_path):
    shutil.copy(root / "examples/web/index.html", tmp_path)
    built = tool("sbf", "build", root / "examples/swap.py", "--target", "wasm32", "-o", "swap.wasm")
    assert built.returncode == 0, built.stderr
    trials = write_trials(tmp_path, build_trials(tmp_path, "general", range(100, 103)))

    def quote(amount):
        return f"{amount * 9970 * 8_000_000 // (5_000_000 * 10_000 + amount * 9970):,}"

    assert visit(tmp_path, trials + TYPING).split("\n") == [
        quote(1000),
        quote(2**64 - 1),
        "amount: expected a value that fits u64, not 18446744073709551616n",
        quote(1),
        "The swap would fail: AssertionError (code 5904)",
        "Enter whole numbers, in digits alone.",
    ]

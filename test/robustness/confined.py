"""Runs `sbf` commands under limits on memory and CPU time, each in a fork of one warm process."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

IS_SANITIZED = "ASAN_OPTIONS" in os.environ
MEMORY = 2_000_000_000
SECONDS = 200 if IS_SANITIZED else 20


class Confined:
    def __init__(self):
        pipe = subprocess.PIPE
        self._server = subprocess.Popen([sys.executable, __file__], stdin=pipe, stdout=pipe)

    def run(self, folder, *command):
        """The status, which is negative after a signal, and what was printed as errors."""
        self._server.stdin.write(json.dumps([str(folder), *command]).encode() + b"\n")
        self._server.stdin.flush()
        return tuple(json.loads(self._server.stdout.readline()))

    def close(self):
        self._server.communicate()


def run_in_child(folder, tool, *arguments):
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not IS_SANITIZED:  # ASan reserves terabytes of addresses.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    if tool != "sbf":
        os.execv(Path(sbf.__file__).parents[2] / "bin" / tool, [tool, *arguments])
    return sbf.cli.main(arguments)


def serve():
    for request in sys.stdin.buffer:
        with tempfile.TemporaryFile() as errors:
            if not (child := os.fork()):
                os.dup2(os.open(os.devnull, os.O_RDWR), 0)
                os.dup2(0, 1)
                os.dup2(errors.fileno(), 2)
                try:
                    os._exit(run_in_child(*json.loads(request)))
                except BaseException:
                    traceback.print_exc()
                    os._exit(2)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            errors.seek(0)
            print(json.dumps([status, errors.read(20_000).decode(errors="replace")]), flush=True)


if __name__ == "__main__":
    import sbf.cli
    import sbf.program
    import sbf.reflect

    serve()

"""Keeps ASan's runtime to Python under `./dev sanitize`. With it preloaded, rustc hangs."""

import os
import sys

if os.environ.pop("LD_PRELOAD", None):
    # The launcher preloads it again.
    sys.executable = os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin", "python")

"""Where the stock LLVM tools are."""

import shutil
from pathlib import Path

LLVM_BIN = Path(shutil.which("llvm-config-22") or shutil.which("llvm-config")).resolve().parent

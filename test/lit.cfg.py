"""Configures lit. Run it as build/bin/lit, which puts the tools on the path."""

import os
import runpy
from pathlib import Path

import lit.formats

config = globals()["config"]
config.name = "sbf"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir", ".mlir", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)

build = Path(os.environ["PYTHONPATH"].split(os.pathsep)[0]).parent
llvm = runpy.run_path(str(Path(__file__).with_name("toolchain.py")))["LLVM_BIN"]
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(llvm), os.environ["PATH"]])
config.environment["SBF_VERIFY"] = "1"
config.environment |= {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}
# A checkout may be in a folder with a space in its name.
config.substitutions += [(rf"%{name}\b", f'"%{name}"') for name in ["s", "S", "t", "root"]]
config.substitutions.append(("%root", str(Path(__file__).parent.parent)))

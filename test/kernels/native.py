"""Calls a kernel from Python, on the plain values that the oracle and the VM use."""

import contextlib
import inspect
import tempfile
from pathlib import Path

import sbf
from kernels.declared import read_annotation, to_plain
from kernels.oracle import Error
from sbf.source import load as load_source


class Lines(list):
    """Stands for stdout, to which `print` writes a line and then its end."""

    write = list.append


def load(source, entry):
    """A function from arguments to the result or error, and the logs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.py")
        path.write_text(source)
        kernel = load_source(path, entry).entry
    signature = inspect.signature(kernel.py_func)
    parameters = [read_annotation(each.annotation) for each in signature.parameters.values()]
    returns = read_annotation(signature.return_annotation)

    def run(arguments):
        values = [kind.build(value) for kind, value in zip(parameters, arguments, strict=True)]
        with sbf.plain_python(False), contextlib.redirect_stdout(Lines()) as written:
            try:
                result = to_plain(kernel(*values), returns)
            except sbf.CompileError:
                raise
            except Exception as error:
                result = Error(type(error).__name__)
        return result, written[::2]

    return run

"""Many small kernels in one build."""

import re

import sbf


def keep_accepted(folder, shared, functions):
    """Drops the functions that are refused until the rest build, and gives those."""
    while functions:
        (folder / "batch.py").write_text(source := shared + "\n".join(functions))
        try:
            sbf.compile(folder / "batch.py", emit="kernel")
            break
        except sbf.CompileError as error:
            report = str(error)
        assert "'kernel." not in report, "the verifier refused what the front end built"
        lines = source.split("\n")
        refused = {
            re.findall(r"def (\w+)", "\n".join(lines[: int(line)]))[-1]
            for line in re.findall(r"batch.py:(\d+):\d+: error: ", report)
        }
        kept = [text for text in functions if re.search(r"def (\w+)", text)[1] not in refused]
        assert len(kept) < len(functions), report
        functions = kept
    return functions


def write_dispatcher(names, parameters):
    """A kernel `main` whose first argument chooses the kernel that gets the others."""
    arguments = ", ".join(re.findall(r"(\w+):", parameters))
    branches = "".join(
        f"    if which == {number}:\n        return {name}({arguments})\n"
        for number, name in enumerate(names)
    )
    return f"@kernel\ndef main(which: u8, {parameters}) -> i64:\n{branches}    raise KeyError\n"

"""Puts numba's pages of compile errors into a sentence, with the file and line of the user's code."""

import os
import re

from simulator.files.modules import quote_line, user_files

_PLAIN = [
    (
        r"Field '(\w+)' was not found in record with fields \((.*?)\)",
        r"there is no field '\1' here. The fields are \2.",
    ),
    (r"Unknown attribute '(\w+)' of type View", r"a view has no '\1'. It has table, me, hand and rules."),
    (r"Unknown attribute '(\w+)'", r"'\1' is not a field or method of that value."),
    (r"name '(\w+)' is not defined", r"'\1' is not defined. Check the spelling, or import it."),
    (
        r"Untyped global name '(\w+)'",
        r"a kernel cannot use '\1'. Put @kernel above a function; keep data in a tuple or array.",
    ),
    (r"(?:Can't unify return type|No conversion from)", "this must give the same sort of value on every path."),
    (
        r"Cannot unify .*? for '([A-Za-z_]\w*)",
        r"'\1' holds different sorts of value in different places. Use two names.",
    ),
    (
        r"NRT required|Only accept returning of array",
        "a kernel cannot make a list, text or array. Use a mask or a field.",
    ),
    (r"((?:missing a required|too many positional|not enough|too many) arguments?[^\n]*)", r"a call is wrong: \1."),
    (r">>> or_\((?:float|none|Optional|mask)", "a strategy must return one whole number, its move, on every path."),
    (
        r"(?s)>>> len\((?:Literal|int|bool).*len\(winners\)",
        "winners must be a mask of seats, such as only(0) | only(2).",
    ),
    (r">>> (\w+)\(([^\n]{0,80})", r"'\1' cannot work on (\2."),
]


def explain_compile_error(error: Exception) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    text = re.sub(r"Record\(.*?;\d+;True\)(?![;,]\w)", "record", text)
    found = next((m.expand(plain) for pattern, plain in _PLAIN if (m := re.search(pattern, text))), None)
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    reason = (
        found or f"{lines[0][:200] if lines else type(error).__name__} Kernels take only numbers, masks and fields."
    )
    for match in re.finditer(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)\)', text):
        file, line = match[1] or match[3], int(match[2] or match[4])
        if os.path.abspath(file) in user_files:
            return quote_line(os.path.abspath(file), line, f"cannot be compiled: {reason}")
    return f"the code cannot be compiled: {reason}"

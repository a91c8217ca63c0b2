"""Users' TOML files: read against a declared shape, with errors that name the key and the mend."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from simulator.files.errors import PakliError, noting
from simulator.files.names import find
from simulator.files.sources import Source
from simulator.files.values import as_list, real_number, truth, whole_number

S = TypeVar("S", bound="Shape")
_EXPECTED = {
    "string_type": "should be text in quotes",
    "list_type": "should be a list in square brackets",
    "dict_type": "should be a table, with its keys on the lines under a [heading]",
    "model_type": "should be a table, with its keys on the lines under a [heading]",
    "missing": "is missing. Add it",
}
_TOKENS = re.compile(
    "|".join(
        [
            r"#.*",
            r'"""(?:\\[\s\S]|[^\\])*?"{3,5}',
            r"'''[\s\S]*?'{3,5}",
            r'"(?!"")(?:\\.|[^"\\\n])*"',
            r"'(?!'').*?'",
            r"\w+['\"]",  # an apostrophe, in text that lacks its quotes
            r"(?P<mark>\"{3}|'{3}|[][{}\"'])",
        ]
    )
)
_CLOSERS = {"[": "]", "{": "}"}


def _unclosed(text: str) -> tuple[int, str] | None:
    """The line of a bracket or quote that has no partner, and that mark."""
    opened: list[re.Match[str]] = []
    for token in (token for token in _TOKENS.finditer(text) if token["mark"]):
        if token[0] not in _CLOSERS.values():
            opened.append(token)
            if token[0] not in _CLOSERS:
                break
        elif opened and _CLOSERS[opened[-1][0]] == token[0]:
            opened.pop()
        else:
            break
    if not opened:
        return None
    return text.count("\n", 0, opened[-1].start()) + 1, opened[-1][0]


def _advice(error: str, line: str, unclosed: str) -> str:
    if re.search("[“”„\u2018\u2019]", line):
        return "Use straight quotes, not curly ones."
    if "\xa0" in line or line.startswith("```"):
        return "This looks pasted from a web page. Use plain spaces, and take out any ``` lines."
    if re.search(r'"[^"]*\\', line) and (not unclosed or '\\"' in line):
        return "In \"double quotes\" a backslash has a special meaning. Write paths with /, or in 'single quotes'."
    if unclosed:
        return f"Add the closing {_CLOSERS.get(unclosed, unclosed)}."
    if re.search("twice|overwrite", error):
        return "A key or table may stand only once: rename or remove one."
    if re.search("Unclosed (array|inline table)", error) or line.endswith("{"):
        return 'Put a comma between entries, and "quotes" round each text. A table in { } stays on one line.'
    return (
        'Text needs "quotes", as does a key with accents or spaces. true and false are lower case, and numbers have '
        "no commas."
    )


def parse_toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        lines, problem, mark = source.text.rstrip().split("\n"), str(error), ""
        found = re.search(r"line (\d+)", problem)
        number = min(int(found[1]), len(lines)) if found else len(lines)
        if (unclosed := _unclosed(source.text)) and unclosed[0] <= number:  # the parser notices only further on
            number, mark = unclosed
            problem = f"the {mark} in line {number} is not closed"
        line = lines[number - 1].strip()[:200]
        with noting(source.note):
            advice = _advice(problem, line, mark)
            raise PakliError(f"{source.name} is not valid TOML: {problem}.\n  {line}\n{advice}") from None


def reading(reader: Callable[[Any], Any]) -> BeforeValidator:
    """Let one of our readers validate a field."""

    def read(value: Any) -> Any:
        try:
            return reader(value)
        except PakliError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(read)


Whole = Annotated[int, reading(whole_number)]
Real = Annotated[float, reading(real_number)]
Truth = Annotated[bool, reading(truth)]
Names = Annotated[list[str], reading(as_list)]


class Shape(BaseModel):
    """A table with known keys, in any letter case."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _proper_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        try:
            proper = {find(key, cls.model_fields, "key"): value for key, value in data.items()}
        except PakliError as error:
            raise ValueError(str(error)) from None
        if len(proper) < len(data):
            raise ValueError("a key stands twice, in different spellings. Keep one.")
        return proper


def validate(shape: type[S], data: Any) -> S:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f", entry {part + 1}" if isinstance(part, int) else f".{part}" for part in first["loc"])
        problem = _EXPECTED.get(first["type"]) or re.sub(r"^(Value error, |Input |List )", "", first["msg"])
        key = re.sub(r"(entry \d+)\.", r"\1, ", key[1:])
        raise PakliError(f"{key}{': ' if key else ''}{problem}{'' if problem[-1] in '.?' else '.'}") from None

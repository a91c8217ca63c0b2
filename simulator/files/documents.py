"""Users' TOML files: read against a declared shape, with errors that name the key and the mend."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from simulator.files.errors import PakliError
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


def parse_toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        found = re.search(r"line (\d+)", str(error))
        line = source.text.split("\n")[int(found[1]) - 1 if found else -1].strip()[:200]
        if re.search("[“”„\u2018\u2019]", line):
            mend = "Use straight quotes, not curly ones."
        elif "\xa0" in line or line.startswith("```"):
            mend = "This looks pasted from a web page. Use plain spaces, and take out any ``` lines."
        elif re.search(r'"[^"]*\\', line):
            mend = "In \"double quotes\" a backslash has a special meaning. Write paths with /, or in 'single quotes'."
        elif re.search("twice|overwrite", str(error)):
            mend = "A key or table may stand only once: rename or remove one."
        else:
            mend = (
                'Text needs "quotes", as does a key with accents or spaces. true and false are lower case, and numbers'
                " have no commas."
            )
        raise PakliError(f"{source.name} is not valid TOML: {error}.\n  {line}\n{mend}") from None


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

"""The anonymiser, for prices, trips and parameters.

Names are numbered in the order of a keyed hash. The key is a digest of facts that only the data's
holder has, so neither a list of the names nor their sizes tells which number is whose.
"""

import hashlib
import hmac
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from stickiness.checks import Options
from stickiness.files.sources import EXAMPLES

if TYPE_CHECKING:  # an unchanged rerun comes here, and does without pandas
    import pandas as pd

WITHHELD = "withheld"
PRICE_KEYS = {"product": "P", "store": "S", "chain": "C"}  # and the letter before each number

type Aliases = dict[Any, str]


def anonymise_prices(
    table: "pd.DataFrame", evidence: "pd.DataFrame", kept: Iterable[str] = ()
) -> "pd.DataFrame":
    """Drop products' names, and number the keys and the text in `kept`. Categories stay."""
    texts = [x for x in kept if x != "category" and table[x].dtype.kind not in "iuf"]
    prefixes = {column: f"{column} " for column in texts} | PRICE_KEYS
    return numbered(table.drop(columns="name", errors="ignore"), prefixes, evidence)[0]


def anonymise_parameters(parameters: Options) -> dict[str, Any]:
    """The parameters as JSON values, less any text that the user wrote."""
    values = parameters.model_dump(mode="json")
    for name, field in type(parameters).model_fields.items():
        if _takes_text(field.annotation) and getattr(parameters, name) != field.default:
            values[name] = _withheld(values[name])
    return values


def fingerprint(value: Any, files: Iterable[Path]) -> str:
    """A digest that changes with `value`, and confirms a guess at it only to the files' holder."""
    key = hashlib.sha256(b"key")  # so that it is not a file's published SHA-256
    for path in files:
        with path.open("rb") as file:
            key.update(file.read(2**20))
    return hmac.digest(key.digest(), json.dumps(value).encode(), "sha256").hex()


def numbered(
    table: "pd.DataFrame", prefixes: Mapping[str, str], evidence: "pd.DataFrame"
) -> tuple["pd.DataFrame", dict[str, Aliases]]:
    """Replace each value in the columns of `prefixes` by its column's prefix and a number."""
    facts = evidence.sort_values(list(evidence)).to_csv(index=False, lineterminator="\n")
    key = hashlib.sha256(facts.encode()).digest()
    table, aliases = table.copy(), {}
    for column in prefixes.keys() & set(table):
        names = sorted(
            table[column].dropna().unique(),
            key=lambda name: hmac.digest(key, f"{column} {name}".encode(), "sha256"),
        )
        prefix, width = prefixes[column], len(str(len(names)))
        aliases[column] = {name: f"{prefix}{i:0{width}}" for i, name in enumerate(names, 1)}
        table[column] = table[column].map(aliases[column]).astype("str")
    return table, aliases


def _takes_text(kind: Any) -> bool:
    """Whether a type holds free text anywhere. A choice among our own words does not."""
    return kind is str or any(map(_takes_text, get_args(kind)))


def _withheld(value: Any) -> Any:
    if isinstance(value, list):
        return [_withheld(each) for each in value]
    if isinstance(value, dict):
        return {WITHHELD: WITHHELD}
    return WITHHELD if isinstance(value, str) and value not in EXAMPLES else value

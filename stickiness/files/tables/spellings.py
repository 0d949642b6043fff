"""Numbers, flags and codes as people write them: SQL that reads them, and tests of a sample."""

import re
from collections.abc import Mapping

import pandas as pd

from stickiness.files.sql import quoted

MOST = 0.7  # of a column's values must fit a form. The rest may be totals and notes
MISSING = (
    *["", ".", "-", "–", "—", "na", "n/a", "n.a.", "nan", "null", "none"],
    *["#n/a", "#div/0!", "#value!", "#ref!", "#num!"],  # a spreadsheet's errors
)
TOTAL = r"(?i)(?:grand |sub)?totals?\b"
YES = ["true", "t", "yes", "y", "x", "s", "sale", "ja", "oui", "wahr", "vrai"]
NO = ["false", "f", "no", "n", "regular", "nein", "non", "falsch", "faux"]

CLEAN = r"'([!-~]+ )*[!-\-/-~]+'"  # most codes and names, which need no slow cleaning
BETWEEN = " | "  # the columns of one key
SPACE = r"[\s\x00\p{Z}\x{200b}\x{feff}]"
# A sign, a code or a word. Cents are left out, since 84¢ is not 84 of anything else in its column.
CURRENCY = r"(?:[A-Z]{0,2}[^\P{Sc}¢]|FCFA|[A-Z]{3}|(?i:euros?|tk|rs|rp|rm|tl|kr|kn|zł|kč|ft|fr|lei"
CURRENCY += r"|din|ksh|руб|р|грн|лв|дин|тг|đ)\.?|R|S/\.?|元|円|원|บาท)"
_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}  # the decimal mark, and the other one


def value(i: int, kind: str, types: Mapping[str, str], mark: str | None, lenient: bool) -> str:
    """Column `i` as a number, flag, text, time, clock or currency, from the type that it has."""
    column, text, stored = f"c{i}", f"c{i}::VARCHAR", types[f"c{i}"]
    if kind == "currency":
        return f"nullif(regexp_extract({text}, '{CURRENCY}'), '')"
    if kind == "clock":
        return _time_of_day(text)
    if kind == "time" and stored.startswith(("DATE", "TIMESTAMP")):
        return f"{column}::DATE"
    if kind == "time":
        return stamp(text) if stored == "VARCHAR" else as_text(column, stored)
    if kind == "text":
        return f"t{i}::VARCHAR" if f"t{i}" in types else as_text(column, stored)
    if re.search("INT(?!ERVAL)|FLOAT|DOUBLE|DECIMAL|BOOL", stored):
        # Single precision goes by way of text, so that 1.99 stays 1.99.
        double = f"{text if stored == 'FLOAT' else column}::DOUBLE"
        return double if kind == "number" else f"coalesce(nullif({double}, 'nan') > 0, false)"
    read = _number(text, mark) if kind == "number" else flag(text)
    otherwise = "'inf'::DOUBLE" if lenient and kind == "number" else "error('unreadable')"
    return f"coalesce({read}, if({_is_missing(text)}, NULL, {otherwise}))"


def trimmed(text: str) -> str:
    """Text with composed accents, single spaces inside and none around; or NULL if it is blank."""
    return f"nullif(trim(regexp_replace(nfc_normalize({text}), '{SPACE}+', ' ', 'g')), '')"


def code(text: str) -> str:
    """An identifier: `trimmed`, and without the ".0" that it gains if it was once a float."""
    return rf"if({text} ~ {CLEAN}, {text}, regexp_replace({trimmed(text)}, '^(\d+)\.0$', '\1'))"


def key(text: str) -> str:
    """An identifier of one column or several: each a `code`, with `BETWEEN` them."""
    parts = f"list_transform(string_split({text}, chr(31)), lambda x: coalesce({code('x')}, ''))"
    whole = f"array_to_string({parts}, '{BETWEEN}')"
    whole = f"if(trim({whole}, '{BETWEEN}') = '', NULL, {whole})"
    return f"if({text} ~ {CLEAN}, {text}, {whole})"


def _is_missing(text: str) -> str:
    return f"coalesce(lower({trimmed(text)}) IN {MISSING}, true)"


def bare(text: str) -> str:
    """A number without its currency, and with (5), 5- and −5 all as -5."""
    text = f"translate({text}, '−－．，０１２３４５６７８９', '--.,0123456789')"
    text = f"regexp_replace({text}, '{CURRENCY}', '')"
    text = rf"regexp_replace({text}, '(\d)[.,/][-–]', '\1')"  # 12,- is a whole price
    text = f"regexp_replace({text}, '^(?:{SPACE}|'')*([-+(]?){SPACE}*(.*?){SPACE}*$', '\\1\\2')"
    return rf"regexp_replace({text}, '^\((.*?){SPACE}*\)$|^(.*\d)-$', '-\1\2')"


def pattern(mark: str | None) -> str:
    """Numbers with this decimal mark; with none, those that need no mark. Groups must be whole."""
    decimal, other = _MARKS.get(mark or "", ("", ""))
    group = rf"[{other}'’\p{{Z}}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:{group}\d\d)*{group}\d{{3}})+)"
    fraction = rf"|{whole}?{decimal}\d+|{whole}{decimal}" if mark else ""
    return quoted(rf"[-+]?(?:{whole}{fraction}|\d+(?:[.,]\d+)?[eE][-+]?\d+)")


def _number(text: str, mark: str | None) -> str:
    """The number that `text` spells, or NULL."""
    decimal, other = _MARKS.get(mark or "", ("", ""))
    digits = f"regexp_replace(b, '[{other}''’\\p{{Z}}]', '', 'g')"
    digits = f"replace(if(contains(lower(b), 'e'), b, {digits}), ',', '.')"
    spelt = f"if(regexp_full_match(b, {pattern(mark)}), try_cast({digits} AS DOUBLE), NULL)"
    usual = quoted(rf"-?\d+(?:{decimal}\d+)?" if mark else r"-?\d+")
    return f"""CASE WHEN regexp_full_match({text}, {usual}) THEN replace({text}, ',', '.')::DOUBLE
        ELSE list_transform([{bare(text)}], lambda b: {spelt})[1] END"""


def flag(text: str) -> str:
    """Whether `text` says yes, or NULL if it says neither. Other letters code other things."""
    word = f"lower({trimmed(text)})"
    return f"""CASE WHEN {text} = '0' THEN false WHEN {text} = '1' THEN true
        WHEN {_is_missing(text)} OR {word} IN {tuple(NO)} THEN false WHEN {word} IN {tuple(YES)}
        THEN true WHEN regexp_full_match({word}, '[a-z]') THEN false
        ELSE try_cast(replace({word}, ',', '.') AS DOUBLE) > 0 END"""


def as_text(column: str, kind: str) -> str:
    """Any column as text. A code that was stored as 123.0 is 123."""
    if kind in ("FLOAT", "DOUBLE") or kind.startswith("DECIMAL"):
        whole = f"try_cast({column} AS HUGEINT)"
        return f"""CASE WHEN isnan({column}) THEN NULL WHEN {column} = {whole} THEN {whole}::VARCHAR
            ELSE {column}::VARCHAR END"""
    return f"{column}::VARCHAR"


def stamp(text: str) -> str:
    """A date as it is written, without the time of day."""
    return rf"if(contains({text}, ':'), regexp_replace({text}, '[ T_,]+\d\d?:\d\d.*$', ''), {text})"


def _time_of_day(text: str) -> str:
    """The time of day in a text. None is midnight."""
    clock = r"\d\d?:\d\d(:\d\d)?[\d.]* ?([AP]\.?M)?"
    clock = rf"regexp_replace(regexp_extract(upper({text}), '{clock}'), '[ .]\d*', '', 'g')"
    forms = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p"]
    return f"coalesce(try_strptime({clock}, {forms})::TIME, TIME '00:00')"


def mostly(values: pd.Series, form: str) -> bool:
    return bool(values.dropna().str.fullmatch(f"(?i)(?:{form})").mean() >= MOST)


def as_numbers(values: pd.Series) -> pd.Series:
    """Texts as numbers, roughly: the last point or comma is taken for the decimal mark."""
    digits = values.str.replace(rf"{CURRENCY}|[\s'\p{{Z}}]", "", regex=True)
    digits = digits.str.replace(r"[.,](\d{3}[.,])", r"\1", regex=True).str.replace(",", ".")
    return pd.to_numeric(digits, errors="coerce").astype(float)


def kind_of(values: pd.Series) -> str:
    """Whether texts are each a "number", or else "text". A leading zero makes a code."""
    form = r"-?\p{Sc}?(0|[1-9]\d*([.,]\d{3})*)([.,]\d+)?([eE][-+]?\d+)?\p{Z}?\p{Sc}?"
    return "number" if values.count() and values.dropna().str.fullmatch(form).all() else "text"

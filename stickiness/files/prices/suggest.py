"""Suggest settings from a table's values. Nothing here gives a column a role."""

import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from stickiness.files.prices.layouts import KEYS, SIZE, TIMES
from stickiness.files.prices.roles import ACROSS, Roles
from stickiness.files.tables.dates import DATE
from stickiness.files.tables.headers import counted_by, plain
from stickiness.files.tables.spellings import NO, YES, as_numbers, mostly

PRICE = re.compile("pri[cxsj]|pre[cçzi]|цена|cen[ay]|harga|fiyat|valu|prc|msrp|rrp|価格|价格")
PRODUCT = re.compile("prod|item|art|sku|serie|товар")
SALE = re.compile("sale|promo|disc|offer|deal|special|oferta|angebot|aktion")
PURCHASE = re.compile("disc|coupon|promo|^deal$|loyal|member|card|customer|household|pay|tax|^vat")
MOST_ROWS = 5000  # that are searched for what tells them apart


def command(columns: Mapping[str, str | Sequence[str]]) -> str:
    """These columns as the command line and Python take them."""
    texts = {x: y if isinstance(y, str) else ",".join(y) for x, y in columns.items()}
    flags = " ".join(f"--column {shlex.quote(f'{x}={y}')}" for x, y in texts.items())
    return f"{flags} (in Python, columns={texts})"


def completion(roles: Roles, top: pd.DataFrame) -> dict[str, str] | None:
    """The columns that would let a table be read, if its `top` rows show them all."""
    missing, names = roles.missing(), roles.header
    found: dict[str, str] = {}
    taken = roles.positions(*KEYS, *TIMES, "price", "revenue", "quantity", "cost", "sale")
    free = top.drop(columns=[i for i in top if i in {*taken, *roles.unread} or not names[i]])
    free, when = free.dropna(axis=1, how="all"), roles.positions(*TIMES)
    if "date" in missing:
        times = _times(free, names)
        if not times:
            return None
        found |= {role: names[i] for role, i in times.items()}
        when = list(times.values())
        free = free.drop(columns=when)
    numbers = free.apply(as_numbers).dropna(axis=1, thresh=len(free) // 2 + 1)
    numbers = numbers[[i for i in numbers if could_be_prices(free[i])]]
    has_price = sum(bool(PRICE.search(plain(names[i]))) for i in numbers) == 1
    is_once = when and not top.duplicated(when + roles.positions("store")).any()
    if numbers.shape[1] > 1 and is_once and not has_price and {"product", "price"} <= set(missing):
        return found | {"product": ACROSS}
    money = {x: at[0] for x in ("price", "revenue", "quantity") if (at := roles.positions(x))}
    if "price" in missing:
        units = top[roles.positions("quantity")].apply(as_numbers)
        if not (money := _money(numbers, units.dropna(axis=1, how="all"), names)):
            return None
        found |= {role: names[i] for role, i in money.items()}
        free = free.drop(columns=list(money.values()), errors="ignore")
    free = free.drop(columns=[i for i in free if not may_name(names[i], free[i])])
    amounts = {role: as_numbers(top[i]) for role, i in money.items()}
    price = amounts["price"] if "price" in money else amounts["revenue"] / amounts["quantity"]
    day = top.groupby(when).ngroup() if when else 0
    return found | _keys(roles, top, free, pd.DataFrame({"price": price.round(6), "day": day}))


def could_be_prices(values: pd.Series) -> bool:
    """Whether a column holds numbers, and does not merely count the rows."""
    numbers = as_numbers(values)
    is_counter = len(numbers) > 9 and numbers.iloc[0] in (0, 1) and (numbers.diff()[1:] == 1).all()
    return not is_counter and 2 * numbers.count() >= values.count()


def sale_price(roles: Roles, top: pd.DataFrame) -> dict[str, str]:
    """The setting for an unused column that is named like a sale, and holds its prices."""
    unused = [i for i in top if i not in roles.positions() and SALE.search(plain(roles.header[i]))]
    offers = [name for name, use in other_prices(roles, top, unused).items() if use == "sale_price"]
    return {"sale_price": offers[0]} if len(offers) == 1 else {}


def other_prices(roles: Roles, top: pd.DataFrame, unused: list[int]) -> dict[str, str]:
    """The unused columns that look like another price or a sale, each with its role or "keep"."""
    if len(at := roles.positions("price")) != 1:
        return {}
    price, found = as_numbers(top[at[0]]), {}
    for i in unused:
        name, other, role = roles.header[i], as_numbers(top[i]), ""
        ratio = (other / price)[(other > 0) & (price > 0)]
        is_named = PRICE.search(plain(name)) or SALE.search(plain(name))
        is_unlike = (ratio == 1).all() or ratio.between(0.4, 2.5).mean() < 0.9
        if is_flag := mostly(top[i], "|".join(["0", "1", *YES, *NO])):
            role = "sale" if SALE.search(plain(name)) else ""
        elif is_unlike or not (is_named or are_amounts(top[i], many=1)):
            continue
        elif (ratio >= 1).mean() > 0.98 and (ratio > 1).sum() < 0.9 * price.count():
            role = "stated_regular"
        elif (ratio <= 1).mean() > 0.98 and (ratio < 1).sum() < 0.9 * price.count():
            role = "sale_price"
        if role and role not in roles.formulas and role not in roles.named:
            found[name] = role
        elif is_named and not is_flag:  # such as last week's price, or the same in another currency
            found[name] = "keep"
    return found


def telling_apart(rows: pd.DataFrame, others: pd.DataFrame) -> list[str]:
    """The fewest `others` that explain why `rows` have several prices for one `series` and `day`.

    Any column parts some rows by chance. One that explains leaves under half as many clashes as
    it does when it is shuffled. Combinations are many, so one of them needs more evidence.
    """
    rows = rows.assign(cell=rows.groupby(["series", "day"]).ngroup()).dropna()
    rows = rows[rows.groupby("cell")["price"].transform("nunique") > 1]
    rows = rows.sort_values("cell", kind="stable").head(MOST_ROWS)
    cell, price = rows["cell"].to_numpy(), rows["price"].factorize()[0]
    codes = {x: y[rows.index].factorize(use_na_sentinel=False)[0] for x, y in others.items()}
    shuffles = np.random.default_rng(0).permuted(np.tile(np.arange(len(rows)), (3, 1)), axis=1)

    def clashes(value: np.ndarray) -> int:
        part = pd.factorize(value)[0] + MOST_ROWS * cell
        return len(pd.unique(MOST_ROWS * part + price)) - len(pd.unique(part))

    # Fine columns come first; but a seller is shared among series, unlike a series' own code.
    is_own = {x: rows["series"].groupby(codes[x]).nunique().max() == 1 for x in codes}
    varying = sorted((x for x in codes if codes[x].any()), key=lambda x: -codes[x].max())[:12]
    varying.sort(key=is_own.__getitem__)
    best, least = [], 0.5
    for names in (each for size in (1, 2, 3) for each in combinations(varying, size)):
        value = np.ravel_multi_index([codes[x] for x in names], [MOST_ROWS] * len(names))
        chance = np.mean([clashes(value[order]) for order in shuffles])
        if chance >= 2 * len(names) ** 2 and (left := clashes(value) / chance) < least:
            best, least = [str(x) for x in names], 0.7 * left  # another must be clearly better
    return best


def longer_keys(keys: Mapping[str, list[str]], apart: pd.DataFrame) -> dict[str, str]:
    """Give each column of `apart` to the year, the product or the seller."""
    found: dict[str, list[str]] = {}
    for name in map(str, apart):
        role = "product" if SIZE.search(plain(name)) else "store"
        role = "year" if mostly(apart[name], r"(19|20)\d\d") else role
        found.setdefault(role, [*keys.get(role, [])]).append(name)
    return {role: ",".join(names) for role, names in found.items()}


def may_name(name: str, values: pd.Series) -> bool:
    """Whether a column could name a product or a seller, and not an amount or a way to pay."""
    is_amount = are_amounts(values) or PURCHASE.search(plain(name))
    return bool(SIZE.search(plain(name)) or not is_amount)


def are_amounts(values: pd.Series, many: int = 10) -> bool:
    """Whether a column measures something: it has `many` numbers, and some have fractions."""
    numbers = as_numbers(values.drop_duplicates().head(1000))
    return bool(numbers.count() > many and (numbers % 1 > 0).any())


def _keys(
    roles: Roles, top: pd.DataFrame, free: pd.DataFrame, rows: pd.DataFrame
) -> dict[str, str]:
    """The `free` columns that the keys need, for each series to have one price a day."""
    names, found = roles.header, {}
    keys = {key: roles.positions(key) for key in KEYS}
    lacks_product = "product" in roles.missing()
    if lacks_product:
        keys["product"] = [i for i in free if PRODUCT.search(plain(names[i]))][:1]
    series = top.groupby(sum(keys.values(), []) or np.zeros(len(top)), dropna=False).ngroup()
    apart = [int(i) for i in telling_apart(rows.assign(series=series), free)]
    if lacks_product:
        words = [i for i in free if as_numbers(free[i]).isna().all()]
        likely = sorted(apart or words, key=lambda i: (i not in words, -free[i].nunique()))
        keys["product"] = keys["product"] or likely[:1]
        found["product"] = ",".join(names[i] for i in keys["product"])
    others = free[[i for i in apart if i not in keys["product"]]].rename(columns=names.__getitem__)
    return found | longer_keys({x: [names[i] for i in at] for x, at in keys.items()}, others)


def _times(free: pd.DataFrame, names: list[str]) -> dict[str, int]:
    """The columns whose names say what they count, unless one holds whole dates."""
    dated = [i for i in free if mostly(free[i], DATE)]
    counts = {counted_by(names[i]): i for i in free if mostly(free[i], r"\d{1,6}|[a-z]{3,9}")}
    counts.pop("", None)
    return {"date": max(dated, key=lambda i: free[i].nunique())} if dated else counts


def _money(numbers: pd.DataFrame, units: pd.DataFrame, names: list[str]) -> dict[str, int]:
    """The likeliest price; or else a revenue, which repeats far more once divided by a quantity."""
    numbers = numbers.loc[:, (numbers > 0).mean() > 0.5]
    named = [i for i in numbers if PRICE.search(plain(names[i]))]
    both = numbers.join(units)
    for revenue, quantity in permutations(both, 2):
        each = (both[revenue] / both[quantity]).round(2)
        is_exact = (each * both[quantity] - both[revenue]).abs() < 0.011  # to the cent
        is_whole = (is_exact & (both[quantity] % 1 == 0)).mean() > 0.5
        repeats = each.nunique() < both[revenue].nunique() / 2
        divides = repeats and is_whole and each.median() > 0.1
        if divides and revenue in numbers and not set(named) - {revenue}:
            return {"revenue": revenue, "quantity": quantity}
    likely = named or [i for i in numbers if (numbers[i] % 1 > 0).any()] or list(numbers)
    if len(likely) > 1 and not named:
        return {}  # the values cannot tell which
    # A posted price is always there, and of several such it is the one that moves most.
    merits = {i: (numbers[i].count(), (numbers[i].diff() != 0).sum()) for i in likely}
    return {"price": max(likely, key=merits.__getitem__)} if likely else {}

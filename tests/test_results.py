import pickle

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.report import number, stated
from stickiness.report.render.front import TEMPLATES, _result
from stickiness.report.tables import labelled
from stickiness.results import described

LABELS = {
    "price": "Price",
    "posted": "Posted",
    "regular": "Regular",
    "frequency": ("Frequency, a {unit}", ".1%"),
    "duration": ("{Unit}s", ".1f"),
}


@pytest.fixture
def facts():
    frame = pd.DataFrame(
        {
            "frequency": [0.4, 0.05],
            "frequency_low": [0.3, 0.04],
            "frequency_high": [0.5, 0.07],
            "duration": [1.96, np.nan],
        },
        pd.Index(["posted", "regular"], name="price"),
    )
    panel = st.regular.simulate_prices(products=1, weeks=5)
    return described(frame, panel, "Changes a {unit}.", LABELS, notes=("By <a> method.",))


def test_a_result_says_what_it_is_however_it_is_cut_or_kept(facts):
    for part in facts.loc[["regular"]], facts.only("duration"), pickle.loads(pickle.dumps(facts)):
        assert repr(part).startswith("Changes a week. By <a> method.\n")
        assert part.about.source == "simulated data"
    assert "&lt;a&gt;" in facts._repr_html_()


def test_a_sentence_takes_its_number_and_format_from_the_result(facts):
    assert stated(facts.pick("frequency", "regular")) == "5.0% (4.0% to 7.0%)"
    assert number(facts.pick("posted", "duration")) == "2.0"
    for missing in ("regular", "duration"), ("sale", "frequency"):
        with pytest.raises(st.NotEnoughData):
            facts.pick(*missing)


def test_a_table_and_its_numbers_have_the_same_labels(facts):
    words, numbers = labelled(facts)
    assert words.loc["Posted"].to_dict() == {
        "Frequency, a week": "40.0% (30.0% to 50.0%)",
        "Weeks": "2.0",
    }
    assert numbers.loc["Regular", "Frequency, a week (high)"] == 0.07

    words, numbers = labelled(facts.but(across="price"))
    assert words["Regular"].to_dict() == {"Frequency, a week": "5.0% (4.0% to 7.0%)", "Weeks": "–"}
    assert numbers.loc["Frequency, a week", "Posted (low)"] == 0.3


def test_the_facts_average_over_paths_until_the_regular_price_is_changed():
    panel = st.regular.simulate_prices(products=20, shallowest=0.03, deepest=0.06, noisy=0.5)
    regular = st.regular_prices(panel, "model")
    drawn = st.regular.draw_paths(panel, 10)
    pd.testing.assert_frame_equal(
        st.regular.price_facts(regular, "regular_price"),
        st.regular.price_facts(panel, paths=drawn),
    )
    changed = regular.assign(regular_price=regular["price"])
    assert st.regular.price_facts(changed, "regular_price").equals(st.regular.price_facts(panel))


def test_a_slip_in_a_name_is_not_blamed_on_the_data(facts):
    for slip in lambda: facts.pick("regular_price"), lambda: facts.only("duration", "frequncy"):
        with pytest.raises(st.InputError, match="Did you mean") as error:
            slip()
        assert not isinstance(error.value, st.NotEnoughData)


def test_a_kept_estimate_needs_no_format():
    kept = {"estimate": 1.5, "low": None, "high": None, "spec": None, "unit": ""}
    assert TEMPLATES.from_string("{{ x | stated }}").render(x=_result(kept)) == "1.5"

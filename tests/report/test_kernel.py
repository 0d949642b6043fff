"""The chapters as a reader uses them: edited and rerun, cell by cell, in one real kernel."""

import re

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from stickiness import read_prices
from stickiness.report.contents import our_book
from stickiness.report.notebook import read_notebook, tagged


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """This very Python, in a folder whose mine.csv holds two stores' prices and costs."""
    folder = tmp_path_factory.mktemp("reader")
    juice = read_prices("orange-juice").query("store in ['2', '5']")
    juice[["product", "store", "time", "price", "cost"]].to_csv(folder / "mine.csv", index=False)
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder / "profile"))
        manager.start_kernel(cwd=folder)
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


class Open:
    """A chapter in a notebook. Like one, it keeps what each cell showed when it last ran."""

    def __init__(self, kernel, name):
        self.kernel = kernel
        cells = [
            cell for cell in read_notebook(our_book().find(name)).cells if cell.cell_type == "code"
        ]
        self.cells = [cell.source for cell in cells if not tagged(cell, "solution")]
        self.shown = [""] * len(self.cells)
        self.execute("%reset -f")
        self.set("data", '"mine.csv"')

    def set(self, name, value):
        """Edit a line of the parameters cell, or add one."""
        others = re.sub(rf"(?m)^{name} = .*", "", self.cells[1])
        self.cells[1] = f"{others}\n{name} = {value}"

    def execute(self, code):
        shown = []

        def keep(message):
            content = message["content"]
            shown.extend(content.get("traceback", []))
            shown.append(content.get("text") or content.get("data", {}).get("text/markdown"))

        reply = self.kernel.execute_interactive(code, output_hook=keep, stop_on_error=False)
        self.failed = reply["content"]["status"] != "ok"
        return "\n".join(filter(None, shown))

    def run(self, matching=""):
        """Run the cells that match, up to the first that fails. Gives the whole page."""
        for place, cell in enumerate(self.cells):
            if re.search(matching, cell):
                self.shown[place] = self.execute(cell)
                if self.failed:
                    break
        return "\n".join(filter(None, self.shown))


@pytest.fixture
def costs(kernel):
    return Open(kernel, "costs")


def test_captions_and_answers_follow_a_changed_parameter(costs):
    assert "after 6 weeks" in costs.run()
    costs.set("max_lag", 2)
    page = costs.run("max_lag|passed")
    assert "after 2 weeks" in page and "6 weeks" not in page
    assert page.count("A 1% rise in cost") == 1
    assert costs.execute("print(passed['lag'].max(), errors['lags'].max())") == "2 2\n"

    costs.set("max_lag", 12)
    costs.run("# Parameters")
    [cell] = [cell for cell in costs.cells if "pass_through(" in cell]
    only_the_text = costs.execute("if True:\n" + cell[cell.index("    unit, last") :])
    assert "after 2 weeks" in only_the_text


def test_rerunning_the_parameters_imports_and_answer_changes_nothing(costs):
    before = costs.run()
    assert costs.run("# Parameters|import |show.answer") == before
    assert "A 1% rise" in before and "cannot say" not in before


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("dta", '["mine.csv"]', "Unknown parameter 'dta'. Did you mean 'data'?"),
        ("reading", '{"colums": {}}', "Did you mean 'columns'?"),
        ("reading", '{"seed": 1}', "seed has a line of its own"),
        ("columns", '{"price": "cost"}', 'Write it as reading = {"columns": …}'),
        ("max_lag", -1, "max_lag must be a whole number, at least 0"),
        ("data", '"yours.csv"', "yours.csv: no such file"),
    ],
)
def test_a_mistake_stops_the_run_with_one_line(costs, name, value, message):
    costs.set(name, value)
    [line] = costs.run().splitlines()
    assert costs.failed and message in line


def test_an_exercise_may_use_a_parameters_name(costs):
    before = costs.run()
    costs.execute("data = pd.DataFrame({'product': ['a']})")
    assert not costs.failed
    assert costs.run() == before


def test_a_loop_over_a_parameter_gives_a_result_for_each_value(kernel):
    periods = Open(kernel, "periods")
    periods.run("import |# Parameters|read_prices")
    [call] = [cell for cell in periods.cells if "st.analyze(" in cell]
    body = "\n".join(f"    {line}" for line in [*call.splitlines(), "print(len(lead.periods))"])
    counts = periods.execute(f"for shortest_period in (4, 8, 13):\n{body}").split()
    few, usual, many = map(int, counts)
    assert few > usual > many


@pytest.mark.parametrize("data", ['["mine.csv"]', 'Path("mine.csv")', 'pd.read_csv("mine.csv")'])
def test_data_may_be_text_a_list_a_path_or_a_frame(costs, data):
    cells = "import |# Parameters|read_prices|pass_through"
    from_text = costs.run(cells)
    costs.execute("from pathlib import Path")
    costs.set("data", data)
    assert costs.run(cells).replace("Source: your data", "Source: mine") == from_text
    assert "A 1% rise" in from_text and "Source: mine" in from_text


def test_a_notice_is_one_line_each_time_that_its_cell_runs(costs):
    costs.run("import ")
    unmarked = "for _ in 1, 2:\n    st.panel.calendar_of(pd.DataFrame({'time': [1, 2]}))"
    for _ in range(2):
        [line] = costs.execute(unmarked).splitlines()
        assert line.startswith("*Note.* These numbered times are taken as weeks")


def test_the_chapter_on_regular_prices_leads_with_the_method_that_is_set(kernel):
    regular = Open(kernel, "regular")
    assert "So we lead with the method that the exhibits call *Joint model*" in regular.run()
    regular.set("regular_method", '"chahrour"')
    page = regular.run("regular_method")
    assert "sets `regular_method`, so we lead with the method that the exhibits call *Chahr" in page


def test_the_readmes_call_gives_the_frequency_by_year_that_the_chapter_shows(kernel):
    facts = Open(kernel, "facts")
    table = facts.run(r'import stickiness|# Parameters|^panel = |"by-year"')
    facts.execute("%reset -f")
    plain = facts.execute(
        "import stickiness as st\n"
        'regular = st.regular_prices(st.read_prices("mine.csv"))\n'
        'found = st.regular.price_facts(regular, "regular_price", every="year", intervals=True)\n'
        'print(*(f"{x:.1%} ({y:.1%}" for x, y in found[["frequency", "frequency_low"]].values),'
        ' sep="\\n")'
    )
    assert len(plain.splitlines()) == 3 and all(line in table for line in plain.splitlines())


def test_a_caption_names_the_method_that_made_its_numbers(kernel):
    facts, section = Open(kernel, "facts"), '"by-year"'
    before = facts.run(rf"import stickiness|# Parameters|^panel = |{section}")
    facts.set("regular_method", '"kehoe_midrigan"')
    assert "joint model" in before and facts.run(f"# Parameters|{section}") == before
    after = facts.run(f"^panel = |{section}")
    assert "Kehoe–Midrigan" in after and "joint model" not in after

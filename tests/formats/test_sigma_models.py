import math
import re

import pytest

from deskit import ModelError, Simulation, SimulationError, Stepper, load, run, save
from deskit.kernel.errors import ModelWarning
from tests.helpers import click, events, names
from tests.sigma_files import SAMPLES, edge, mod_text, write_mod

pytestmark = pytest.mark.filterwarnings("error::deskit.kernel.errors.ModelWarning")

MODULUS = 2**31 - 1
U1, U2, U3 = (16807**n % MODULUS / MODULUS for n in (1, 2, 3))
VARIABLES = {"X": "REAL", "N": "INTEGER", "A": "INTEGER 4", "B": "REAL 2,3", "ENT": "REAL 3", "RNK": "REAL 9"}


@pytest.fixture
def model(tmp_path):
    def make(vertices, edges=(), variables=VARIABLES, defaults=None):
        return load(write_mod(tmp_path, variables, vertices, edges, defaults))

    return make


def test_the_ferry_matches_a_hand_trace_and_survives_saving(tmp_path):
    ferry = load(SAMPLES / "ferry.mod")
    assert (ferry.name, ferry.description, ferry.seed) == ("Ferry", "A café's ferry", 12345)
    assert (ferry.ties, ferry.generator, ferry.watch) == ("lifo", "sigma", ("Q", "W"))
    # Cars come at 0, 4, 8 and 12, and trips take 5, 6.5 and 3.
    assert [time for time, event in events(ferry) if event == "BOARD"] == [0, 5, 11.5]
    result = run(ferry)
    assert (result.clock, result.state["W"], result.state["Q"]) == (14, 1 + 3.5, 1)
    save(ferry, tmp_path / "ferry.toml")
    assert load(tmp_path / "ferry.toml") == ferry
    assert run(load(tmp_path / "ferry.toml")).clock == 14


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_model_saved_again_under_another_name_is_the_same(encoding, tmp_path):
    (tmp_path / "f.BAK").write_text((SAMPLES / "ferry.mod").read_text("cp1252"), encoding)
    (tmp_path / "trips.dat").write_bytes((SAMPLES / "trips.dat").read_bytes())
    assert load(tmp_path / "f.BAK") == load(SAMPLES / "ferry.mod")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ("X=7/2", 3.5), ("N=7/2,X=N", 3), ("N=-7/2,X=N", -3), ("X=3+-1,", 2), ("X=3--1", 4),
        ("X=8-(3-1)", 6), ("X=8/(2*2)", 2), ("X=007+.25+1.", 8.25), ("X=-2^2", -4), ("X=2^3^2", 512),
        ("X=2&3", 1), ("X=0|.5", 1), ("X=1==1&2<1", 0), ("X=1|0&0", 1), ("X=(1|0)&0", 0),
        ("X=2>1 and 0 OR 5", 1), ("X=3>2>1", 0), ("X=5*(2>1)+(1!=1)", 5), ("X=TRUE", 1),
        ("A[2.9]=4,X=A[5/2]", 4), ("B[1;2]=.5,X=B[1;2]", 0.5), ("x=3,X=X[0]+1", 4),
        ("X=MIN{2;3}+MAX{2;3.5}+MOD{7+1;3}*2", 9.5), ("X=LN{2}+SIN{1}", math.log(2) + math.sin(1)),
        ("X=cos{0}+CLK", 1), ("X=RND", U1), ("X=RND-RND", U1 - U2), ("X=ERL{2}", -math.log(U1 * U2)),
        ("X=TRI{1}", math.sqrt(U1)), ("X=NOR{3;0}", 3), ("N=N+1," * 200 + "X=N", 200),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_notation(model, changes, expected):
    assert run(model({"RUN": changes})).state["X"] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("draw", "mean", "sd"), [("GAM{3}", 3, 3**0.5), ("BET{2;6}", 0.25, 0.1443)])
def test_variates_have_the_right_mean(model, draw, mean, sd):
    result = run(model({"T": f"X=X+{draw}"}, [edge("T", "T", delay=1)]), steps=2500)
    assert result.state["X"] / 2500 == pytest.approx(mean, abs=4 * sd / 50)


@pytest.mark.parametrize(
    ("puts", "get", "order"),
    [
        ("FIF FIF FIF FIF", "FST", [1, 2, 3, 4]), ("FIF FIF FIF FIF", "LST", [4, 3, 2, 1]),
        ("LIF LIF LIF LIF", "FST", [4, 3, 2, 1]), ("INC INC INC INC", "FST", [2, 1, 4, 3]),
        ("DEC DEC DEC DEC", "FST", [3, 1, 4, 2]), ("FIF LIF FIF LIF", "FST", [4, 2, 1, 3]),
    ],
)  # fmt: skip
def test_lists(model, puts, get, order):
    jobs = enumerate(zip(puts.split(), [5, 2, 9, 5], strict=True), start=1)
    fill = [
        f"ENT[0]={job},ENT[2]={rank},N=N+PUT{{{how};3}},PUT{{FIF;2}},PUT{{LIF;4}}"
        for job, (how, rank) in jobs
    ]
    empty = [f"N=N-GET{{{get};1+2}},A[{at}]=ENT[0]" for at in range(4)]
    state = run(model({"RUN": ",".join(["RNK[3]=2", *fill, *empty, f"X=GET{{{get};3}}"])})).state
    assert (state["A"], state["N"], state["X"], len(state["LISTS"])) == (order, 0, 0, 8)


def test_get_by_key_on_an_edge_and_going_back(model):
    fill = "ENT[0]=7,ENT[1]=70,PUT{FIF;1},ENT[0]=8,ENT[1]=80,PUT{FIF;1},ENT[0]=7"
    edges = [edge("RUN", "GOT", "GET{KEY;1}", args="ENT[1]"), edge("GOT", "RUN", "GET{KEY;1}")]
    simulation = Simulation(model({"RUN": fill, "GOT": ("", "N")}, edges))
    simulation.goto(9)
    assert (simulation.steps, simulation.state["N"], simulation.state["LISTS"]) == (2, 70, [(1, 8, 80, 0)])
    simulation.goto(0)
    assert simulation.state["LISTS"] == []


def test_condensing_knows_what_get_and_disk_change(model, tmp_path):
    (tmp_path / "D.DAT").write_text("3 4")
    vertices = {
        "RUN": "ENT[0]=7,PUT{FIF;1},ENT[0]=1", "TAKE": "GET{FST;1},A[0]=DISK{D.DAT;0}", "END": ("", "N"),
    }  # fmt: skip
    edges = [edge("RUN", "TAKE"), edge("RUN", "END", delay="DISK{D.DAT;0}", args="ENT[0]")]
    merged = model(vertices, edges).condense("TAKE")
    assert events(merged) == [(0, "RUN"), (3, "END")]
    assert (run(merged).state["N"], run(merged).state["A"][0]) == (1, 4)


def test_disk_reads_in_any_letter_case_and_starts_over_with_a_warning(model, tmp_path):
    (tmp_path / "my Data.dat").write_text("10 20\n30\x1a")
    reads = (
        "A[0]=DISK{MY DATA.DAT;0},A[1]=DISK{my data.dat;3},A[2]=DISK{MY DATA.DAT;N},A[3]=DISK{MY DATA.DAT;0}"
    )
    reader = model({"RUN": reads}, [edge("RUN", "RUN", delay=1)])
    assert run(reader, steps=1).state["A"] == [10, 30, 20, 30]
    with pytest.warns(ModelWarning, match="my_Data_dat has only 3 number") as caught:
        assert run(reader, steps=3).state["A"] == [10, 30, 20, 30]
    assert len(caught) == 1
    stepper = Stepper(reader, at=1)
    assert "starts over" in click(stepper, "step")["note"]
    with pytest.raises(SimulationError, match="no number -1"):
        run(model({"RUN": "N=DISK{MY DATA.DAT;-1}"}))


@pytest.mark.parametrize("name", ["../secret.dat", "..\\secret.dat", "C:\\secret.dat", "LINK.DAT", "{}"])
def test_disk_stays_in_the_models_folder(name, tmp_path):
    (tmp_path / "secret.dat").write_text("1")
    (folder := tmp_path / "model").mkdir()
    (folder / "link.dat").symlink_to(tmp_path / "secret.dat")
    path = write_mod(folder, VARIABLES, {"RUN": f"X=DISK{{{name.format(tmp_path / 'secret.dat')};0}}"})
    with pytest.raises(ModelError, match="must be in the model's folder"):
        load(path)


def test_ties_are_lifo_in_the_files_order_and_names_can_be_anything(model):
    edges = [edge("RUN", "T out"), edge("RUN", "2"), edge("RUN", "X"), edge("RUN", "late", priority="3+3")]
    assert names(model(dict.fromkeys(["RUN", "T out", "2", "X", "late"], ""), edges)) == "RUN X 2 T out late"


def test_variables_named_like_keywords_and_functions(model):
    variables = dict.fromkeys(["in", "in_", "or", "clock", "int", "min", "LISTS", "_t"], "INTEGER")
    with pytest.warns(ModelWarning, match="is called .* here"):
        made = model(
            {"RUN": "in=1,in_=2,or=3,clock=or or in,int=4.5,min=MIN{int;9},_t=7"}, variables=variables
        )
    assert list(run(made).state.values()) == [1, 2, 3, 1, 4, 4, 0, 7]


def test_preempting_and_cancelling(model):
    edges = [edge("RUN", "E", delay=n, args=n) for n in (1, 2, 3)]
    edges += [edge("RUN", "NOW", delay="*"), edge("NOW", "E", args="2.5", kind="Cancelling")]
    vertices = {"RUN": "", "NOW": "", "E": ("", "A[1]")}
    assert events(model(vertices, edges)) == [(0, "RUN"), (1, "E"), (3, "E")]
    edges[-1] = edge("NOW", "E", kind="Cancelling")
    assert events(model(vertices, edges)) == [(0, "RUN"), (2, "E"), (3, "E")]


@pytest.mark.parametrize(("args", "n", "x", "time"), [("4.9,", 4, 0, U1), ("1,2,RND,RND", 1, 2, U1)])
def test_too_few_or_too_many_arguments(model, args, n, x, time):
    with pytest.warns(ModelWarning, match=r"line \d+: E has 2 parameter"):
        made = model({"RUN": "X=9", "E": ("", "N,X,")}, [edge("RUN", "E", delay="RND", args=args)])
    assert (run(made).state["N"], run(made).state["X"], events(made)[-1][0]) == (n, x, time)


def test_initial_values(model):
    def start(values, **settings):
        made = model({"RUN": ("", "N,B[1;2]")}, defaults={"Initial Values": values})
        state = run(made.with_settings(settings)).state
        return state["N"], state["B"][1][2], state["X"]

    assert start("2.7, +-1,") == start("B[1;2] = -1,N=2") == (2, -1, 0)
    assert start("1,2,X=3", **{"B[1;2]": 0.5}) == (1, 0.5, 3)
    with pytest.warns(ModelWarning, match=r"TEST.MOD: line 5: no initial value is given for B\[1, 2\]"):
        assert start("4") == (4, 0, 0)
    with pytest.warns(ModelWarning, match="the last 1 initial value"):
        assert start("1,2,3") == (1, 2, 0)


def test_stopping_on_an_event(model):
    ending = {"Ending Condition": "STOP_ON_EVENT", "Ending Time": None, "Event": "A B   (3 iterations)"}
    made = model({"A B": ""}, [edge("A B", "A B", delay=2)], defaults=ending)
    assert (run(made).clock, run(made).stopped) == (4, "vertex")
    assert run(made, until=9).steps == 5
    assert run(made.change_vertex("A B", name="C")).steps == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("N=1", "N=ASK{How many?}", "the function ASK is not supported"),
        ("N=1", "N=MIN{1}", "MIN takes 2"), ("N=1", "N=PUT{ALL;1}", "PUT takes FIF"),
        ("N=1", "N=(1", "ends too soon"), ("N=1", "N=1 $ 2", "from `$ 2` on"),
        ("N=1", "N=ENTT[0]", "Did you mean ENT?"), ("N=1", "N=B[1]", "2 subscript(s), not 1"),
        ("N=1", "CLK=1", "only a variable"), ("N=1", "N=DISK{NO.DAT;0}", "NO.DAT is not beside"),
        ("N=1", "N=1e999", "too large"), ("N=1", "N=ERL{RND}", "stages"),
        ("N=1", "N=" + "-" * 5000 + "1", "nested too deeply"), ("N=1", "N=" + "1" * 30000, "longer than"),
        ("N>0", "N=0", "write =="), ("Scheduling", "Pending", "not supported"),
        ("2,3", "2,x", "not a size"), ("2,3", "99999,99999", "ARRAY_ELEMENTS"),
        ("2,3", "0" * 98 + "1x", "not a size"), ("Values: ", "Values: " + "X=1," * 9000, "longer than"),
        ("Seed: 1", "Seed: 0", "cannot use the seed 0"), ("100.000", "soon", "not a number"),
        ("Destination:        RUN", "Destination: RNU", "no vertex is named RNU"),
        ("Trace Vars: ", "Trace Vars: RND", "cannot draw"), ("Delay:", "Delay", "not part of a SIGMA model"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_a_mistake_is_refused_with_its_line(old, new, message, tmp_path):
    text = mod_text(VARIABLES, {"RUN": "N=1"}, [edge("RUN", "RUN", "N>0", 1)])
    line = text[: text.index(old)].count("\n") + 1
    (tmp_path / "m.mod").write_text(text.replace(old, new))
    with pytest.raises(ModelError, match=rf"m\.mod: line {line}: .*{re.escape(message)}"):
        load(tmp_path / "m.mod")


def test_an_unknown_key_is_reported_and_a_missing_one_refused(model):
    with pytest.warns(ModelWarning, match="`colour:` is not known"):
        model({"RUN": ""}, defaults={"Colour": "red"})
    with pytest.raises(ModelError, match="has no line `Condition:`"):
        model({"RUN": ""}, [edge("RUN", "RUN", when=None)])


PAGE = (SAMPLES / "ferry-page.txt").read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.txt", PAGE),
        ("spaced", PAGE.replace("\n", "\r\n\r\n   ").replace(" the ", "\xa0the  ").replace("...", "…")),
        ("wrapped.txt", PAGE.replace(" event to ", " event\nto ")),
        ("page.html", "<body><pre>" + PAGE.replace(">", "&gt;").replace("\n", "<br>")),
        (None, PAGE),
    ],
    ids=["saved", "spaced", "wrapped", "html", "pasted"],
)
def test_a_page_runs_like_its_model_file(name, text, tmp_path, monkeypatch):
    (tmp_path / "trips.dat").write_bytes((SAMPLES / "trips.dat").read_bytes())
    monkeypatch.chdir(tmp_path)
    if name:
        (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.warns(ModelWarning, match="no initial value is given for S"):
        page = load(name or text).with_settings(S=1)
    assert (page.name, page.seed, page.notes["W"]) == ("Ferry", 12345, "TOTAL WAIT")
    assert events(page, until=14) == events(load(SAMPLES / "ferry.mod"))


@pytest.mark.parametrize("line", range(6, PAGE.split("\n").index("Comments") + 2))
@pytest.mark.parametrize("stranger", ["Then wait for the tide.", "Then wait for the tide"])
def test_no_sentence_on_a_page_is_skipped(line, stranger, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    lines = PAGE.split("\n")
    with pytest.raises(ModelError, match=f"line {line}: .*Then wait"):
        load("\n".join([*lines[: line - 1], stranger, *lines[line - 1 :]]))


def test_a_page_can_preempt_and_cancel(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    text = PAGE.replace(
        "schedule the BOARD() event to occur without delay", "immediately execute the BOARD() event"
    )
    text = text.replace("schedule the ARRIVE() event to occur in 4 time units", "cancel the RETURN event")
    with pytest.warns(ModelWarning, match="no initial value"):
        page = load(text)
    assert (page.edge("ARRIVE", "BOARD").delay, page.edge("ARRIVE", "RETURN").cancel) == ("*", True)


def test_a_page_that_is_cut_short_is_refused():
    with pytest.raises(ModelError, match="ends too soon"):
        load(PAGE[: PAGE.index("using the parameter")])

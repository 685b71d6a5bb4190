import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from deskit import Edge, EventGraph, ModelError, Vertex, load, save
from deskit.cli import main

AWKWARD = r"$x$ </text> \input{a} 5% #_"
MODEL = EventGraph(
    AWKWARD,
    state={"A_B": 0},
    vertices=[Vertex("RUN"), Vertex(AWKWARD, "A_B += 1; A_B %= 3")],
    edges=[Edge("RUN", AWKWARD, when="A_B < 1"), Edge(AWKWARD, "RUN", cancel=True)],
)


def test_an_svg_needs_no_style_sheet_and_holds_the_state_changes_as_text(tmp_path):
    save(MODEL, tmp_path / "a.svg")
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    texts = " ".join(text.text for text in svg.iterfind(".//{*}text"))
    assert texts == f"if A_B < 1 cancel RUN {AWKWARD} A_B += 1 A_B %= 3"
    curves = [(path.get("fill"), path.get("stroke-dasharray")) for path in svg.iterfind(".//{*}path")]
    assert curves == [("none", None), ("none", "6 4")]
    assert not re.search(r"var\(|class=|currentColor|href", (tmp_path / "a.svg").read_text("utf-8"))


@pytest.mark.parametrize("model", [MODEL, load("line")], ids=["graph", "line"])
def test_a_png_is_the_svg_at_three_times_the_size_and_a_pdf_carries_its_font(model, tmp_path):
    for suffix in ("svg", "PNG", "pdf"):
        save(model, tmp_path / f"a.{suffix}")
    svg, pixels = ElementTree.parse(tmp_path / "a.svg").getroot(), imread(tmp_path / "a.PNG")
    assert pixels.shape[:2] == pytest.approx((3 * int(svg.get("height")), 3 * int(svg.get("width"))), abs=1)
    assert 0.01 < (pixels[..., 0] < 0.5).mean() < 0.2
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf


def test_tikz_keeps_text_as_text(tmp_path):
    save(MODEL, tmp_path / "a.tex")
    text = (tmp_path / "a.tex").read_text("utf-8")
    for written in (r"{A\_B \%= 3}", r"\textbackslash{}input\{a\}", r"\$x\$", r"if A\_B \textless{} 1"):
        assert written in text
    assert (text.count(r"\draw[vertex]"), text.count(r"\draw[cancel]")) == (2, 1)
    with pytest.raises(ModelError, match="Only an event graph"):
        save(load("line"), tmp_path / "b.tex")
    assert not (tmp_path / "b.tex").exists()


def test_convert_writes_a_picture(tmp_path):
    assert CliRunner().invoke(main, ["convert", "carwash", str(tmp_path / "wash.svg")]).exit_code == 0
    assert ">Q -= 1<" in (tmp_path / "wash.svg").read_text("utf-8")

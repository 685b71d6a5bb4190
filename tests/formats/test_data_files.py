import re
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from deskit import ModelError, limits, read_data
from deskit.formats.tables import read_table
from deskit.kernel.errors import ModelWarning

pytestmark = pytest.mark.filterwarnings("error::deskit.kernel.errors.ModelWarning")


@pytest.fixture
def saved(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "d.csv").write_bytes(text.encode(encoding))
        return tmp_path / "d.csv"

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "d.xlsx")
        return tmp_path / "d.xlsx"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2\n.25 0.", "1.5\t2\r\n\r\n0.25\t0\r\n\x1a", "1.5,2\r0.25,0", "1.5, 2,\n.25, 0 # late",
        "1,5;2\n0,25;0",
        "1,5\t2\n0,25\t0", "\ufeff1.5\n2\n0.25\n0", '"1,5","2"\n"0,25","0"', "sep=;\n1,5;2\n,25;0",
        "Times, by day\n\nfirst;second\n1,5;2\n;\n0,25;0", "a,b,\n1.5,2,\n,,\n2.5E-1,0,",
        "Durée\n1.5\n2\n.25\n0",
        ";a;b\n;1.5;2\n;0.25;0", "# a; b\n1.5;2 0.25\t0",
    ],
)  # fmt: skip
def test_each_way_of_saving_gives_the_same_numbers(text, saved):
    assert read_data(saved(text)) == [1.5, 2, 0.25, 0]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize(
    "text",
    [
        'Job #,Durée\n"Ng, A",1.5\nBo,2', "Durée\n\n#;durée \n1;1,5\n2;2",
        "n\tDurée\tnote\n1\t1.5\ta;b\n2\t2",
        "n  Durée\n1  1.5\n2  2",
    ],
)  # fmt: skip
def test_a_column_by_heading_or_position(text, encoding, saved):
    assert read_data(saved(text, encoding), "Durée") == read_data(saved(text, encoding), 2) == [1.5, 2]


@pytest.mark.parametrize(
    ("text", "options", "numbers"),
    [
        ("1,5\n2,25", {"decimal": ","}, [1.5, 2.25]), ("1,5\n2,25", {"decimal": "."}, [1, 5, 2, 25]),
        ("a,b\n1,5\n2,25", {}, [1, 5, 2, 25]), ("1,2,3", {}, [1, 2, 3]),
        ("t\n1.234,5", {"decimal": ",", "column": "t"}, [1234.5]), ('"1,234.5",2', {}, [1234.5, 2]),
    ],
)  # fmt: skip
def test_commas_that_can_be_told_apart(text, options, numbers, saved):
    assert read_data(saved(text), **options) == numbers


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("Times, in minutes\n1,5\n2,5", None, "line 2: `1,5` could be one number or several"),
        ("1,234.5\n2", None, "could be one number"), ("1,234\t5", None, "decimals or thousands"),
        ("1,5;2.5", None, "one decimal mark"), ("1 234,5;2", None, "take out the space"),
        ("1\xa0234\n2", None, "take out the space"), ("1\n#N/A\n2", None, "line 2: `#N/A`"),
        ("NA\n1", None, "line 1: `NA`"), ("1O\n2", None, "line 1: `1O`"),
        ("1\ntotal\n2", None, "line 2: `total`"),
        ("Ann,1.5\nBo,2", None, "column="), ("1e999", None, "too large"), ('1,2,3\n"4,5', None, "line 2"),
        ("a;time\n1;2", "tim", "Did you mean time?"), ("a;a\n1;2", "a", "2 columns named a"),
        ("1;2", 3, "no row has 3 columns"), ("n,t\nA,1,5", "t", "more cells than the header"),
        ("a b\n1 2\n3", "a", "line 3 is short"), ("1\0", None, "not text"),
    ],
)  # fmt: skip
def test_doubtful_data_is_refused_with_the_cause(text, column, message, saved):
    with pytest.raises(ModelError, match=rf"d\.csv: .*{re.escape(message)}"):
        read_data(saved(text), column)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a;b\n7;1\n8;\n9;2", "b", "Line 3 has nothing in column b"),
        ("1;\n;2", None, "Line 2 has an empty cell"),
        ("a\tb\n1\t\n\t2", None, "Line 2 has an empty cell"),
        ("who,t\nAnn,1\nBo,2\nTotal,3", "t", "Line 4 is labelled `Total`"),
        ("Bay 3\n1 2", None, "Line 1, `Bay 3`, is taken for a heading"),
    ],
)
def test_nothing_is_passed_over_in_silence(text, column, message, saved):
    with pytest.warns(ModelWarning, match=message):
        assert read_data(saved(text), column) == [1, 2]


def test_real_data_files_with_ctrl_z(shared):
    assert read_data(shared / "sigma" / "jobshop" / "ROUTES.DAT")[:3] == [5, 2, 0]
    assert len(read_data(shared / "sigma" / "jobshop" / "MTIMES.DAT")) == 3 * 6


def test_a_column_of_a_workbook(workbook):
    rows = [["Monday"], [], ["day", "time"], [date(2024, 1, 1), 1.5], [], [date(2024, 1, 2), "2"]]
    assert read_data(workbook(Notes=[["Timed by Ann"]], Mon=rows), "time") == [1.5, 2]
    path = workbook(Mon=rows, Tue=[[3], [4]])
    assert read_data(path, sheet="Tue") == [3, 4]
    with pytest.raises(ModelError, match=r"several sheets \(Mon, Tue\)"):
        read_data(path)
    with pytest.raises(ModelError, match=r"line 4: `2024-01-01 00:00:00` is not a number"):
        read_data(path, "day", "Mon")


def test_a_formula_without_a_result_is_not_an_empty_cell(workbook):
    with pytest.raises(ModelError, match="formula in A2"):
        read_data(workbook(Mon=[[1], ["=A1+1"]]))


def test_workbooks_past_a_limit_or_damaged(workbook, tmp_path):
    with pytest.raises(ModelError, match="TABLE_CELLS"):
        read_data(workbook(Wide=[{"XFD": 1}] * 200))
    with zipfile.ZipFile(tmp_path / "d.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(limits.UNPACKED_BYTES))
    with pytest.raises(ModelError, match="UNPACKED_BYTES"):
        read_data(tmp_path / "d.xlsx")
    (tmp_path / "d.xlsx").write_text("1 2")
    with pytest.raises(ModelError, match=r"cannot be read as an \.xlsx"):
        read_data(tmp_path / "d.xlsx")


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_keeps_text_as_text_with_its_lines(separator, saved):
    text = 'Marks, term 1\r\n\r\nName|ID|Mark\r\n"Ng, Zoë"|007|"1,5"\r\n||\r\n"two\r\nlines"| 8|\r\nBo|9|2'
    table = read_table(saved(text.replace("|", separator), "cp1252"))
    assert table.separator == separator
    assert table.rows[1:] == [
        (3, ["Name", "ID", "Mark"]), (4, ["Ng, Zoë", "007", "1,5"]), (6, ["two\nlines", "8", ""]),
        (8, ["Bo", "9", "2"]),
    ]  # fmt: skip

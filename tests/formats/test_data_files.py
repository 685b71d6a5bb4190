import re
import zipfile
from datetime import date, datetime, timedelta

import numpy as np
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
        ("n,t\n#1,1\n#2,\n#3,2", "t", "Line 3 has nothing in column t"),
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


@pytest.mark.parametrize(
    "text",
    [
        "order,minutes\n#1001,1.5\n#1002,2.5\nwalk-in,3.5", "order;minutes\n#1;1,5\n#2;2,5\n#3;3,5",
        "order minutes\n#1 1.5\n#A-2 2.5\n3 3.5", "n,order,minutes\n1,#7,1.5\n2,#8,2.5\n3,#9,3.5",
        "# Timed at the till, 2024\norder,minutes\n#1,1.5\n# busy, now\n#2,2.5\n3,3.5 # late",
        "who,minutes\nAnn,1.5\nMax,2.5\nN,3.5", "who,minutes\nMin Li,1.5\nSumaya,2.5\nMaxine,3.5",
    ],
)  # fmt: skip
def test_a_label_that_is_like_a_remark_or_a_summary_keeps_its_row(text, saved):
    assert read_data(saved(text), "minutes") == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("row", ["#3,9", "# 3,9"])
def test_a_row_that_is_struck_out_is_named(row, saved):
    with pytest.warns(ModelWarning, match="Line 4, .* is left out as a remark"):
        assert read_data(saved(f"n,t\n1,1\n2,2\n{row}"), "t") == [1, 2]


@pytest.mark.parametrize(
    "label",
    [
        "Median", "Std dev", "Max", "Count", "Avg", "Total minutes", "MIN", "Std. Dev.", "Daily total:",
        "95th percentile", "Variance", "Mean (min)", "Max wait", "n =", "STDEV.S", "Summe",
    ],
)  # fmt: skip
def test_a_summary_row_is_left_out_with_a_warning(label, saved):
    with pytest.warns(ModelWarning, match=f"Line 4 is labelled `{re.escape(label)}`"):
        assert read_data(saved(f"who,t\nAnn,1\nBo,2\n{label},3"), "t") == [1, 2]


def test_summaries_between_groups_and_a_total_with_no_label(saved):
    with pytest.warns(ModelWarning, match="`Max`.*`Mean`.*`N`"):
        assert read_data(saved("who,t\nAnn,1\nMax,1\nMean,1\nN,1\nBo,2"), "t") == [1, 2]
    with pytest.warns(ModelWarning, match="Line 7 is the sum of all before it"):
        read_data(saved("t\n1.5\n2\n4\n1\n3\n11.5"))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("day;n;time\nMon;950;1,5\nTue;1.200;2,5", [950, 1200]),
        ("day;n;time\nMon;950;1.5\nTue;1,200;2.5", [950, 1200]),
        ("day\tn\ttime\nMon\t950\t1,5\nTue\t1.200\t2,5", [950, 1200]),
        ('day,n,time\nMon,950,1.5\nTue,"1,200",2.5', [950, 1200]),
        ("day;n;time\nMon;950;1.5\nTue;1.200;2.5", [950, 1.2]),
        ("day;n;time\nMon;0.95;1,5\nTue;1.200;2,5", [0.95, 1.2]),
    ],
)
def test_other_columns_settle_the_decimal_mark(text, numbers, saved):
    assert read_data(saved(text), "n") == numbers


@pytest.mark.parametrize("text", ["day;n\nMon;950\nTue;1.200", "n\n950\n1.200", "day;n\nMon;950\nTue;1,200"])
def test_a_mark_that_nothing_settles_gets_a_warning(text, saved):
    with pytest.warns(ModelWarning, match="could mark decimals or thousands"):
        read_data(saved(text), "n")


@pytest.mark.parametrize("column", [None, "Arrival time", 1])
@pytest.mark.parametrize(
    "times",
    [
        "09:00:10|09:00:40|09:02:10", "9:00:10 AM|9:00:40 am|9:02:10 a.m.", "23:59:10|23:59:40|00:01:10",
        "11:59:10 AM|11:59:40 AM|12:01:10 PM", "11:59:10 PM|11:59:40 PM|12:01:10 AM",
        "2024-02-29 23:59:10|2024-02-29 23:59:40|2024-03-01 00:01:10",
        "2024-03-31T00:59:10Z|2024-03-31T01:59:40+01:00|2024-03-31T03:01:10+02:00",
        "31/01/2024 23:59:10|31/01/2024 23:59:40|01/02/2024 00:01:10",
        "1/31/24 11:59:10 PM|1/31/24 11:59:40 PM|2/1/24 12:01:10 AM",
        "05.01.2024 09:00:10|05.01.2024 09:00:40|05.01.2024 09:02:10",
        "Jan 5, 2024 9:00:10 AM|Jan 5, 2024 9:00:40 AM|Jan 5, 2024 9:02:10 AM",
        "5 January 2024 09:00:10|5 January 2024 09:00:40|5 January 2024 09:02:10",
        "Fri Jan  5 09:00:10 2024|Fri Jan  5 09:00:40 2024|Fri Jan  5 09:02:10 2024",
        "0:00:10|0:00:40|0:02:10", "10s|40 secs|2 min 10 s", "25:00:10|25:00:40|25:02:10",
        "0 days 00:00:10|0 days 00:00:40|0 days 00:02:10", "0:10.5|0:40.5|2:10.5",
    ],
)  # fmt: skip
def test_times_however_they_are_spelled(times, column, saved):
    path = saved("Arrival time\n" + times.replace("|", "\n"))
    assert np.diff(read_data(path, column, unit="seconds")).tolist() == [30, 90]
    with pytest.raises(ModelError, match="unit="):
        read_data(path, column)


@pytest.mark.parametrize(
    ("times", "unit", "numbers"),
    [
        ("9:00|9:30|9 PM", "hours", [9, 9.5, 21]), ("0:05:00|0:01:30|1:00:00", "minutes", [5, 1.5, 60]),
        ("1,5 min|1h 30m|PT2M30S", "minutes", [1.5, 90, 2.5]), ("2024-01-30|2024-02-02", "days", [0, 3]),
        ("23:59:00|00:01:00|23:58:00|00:02:00", "minutes", [1439, 1441, 1438, 1442]),
        ("1.5|2", "hour", [1.5, 2]),
    ],
)  # fmt: skip
def test_times_count_from_the_first_midnight(times, unit, numbers, saved):
    rows = (f"{n};{time}" for n, time in enumerate(times.split("|")))
    assert read_data(saved("\n".join(["n;t", *rows])), "t", unit=unit) == numbers


def test_a_workbooks_time_cells(workbook):
    day, gaps = datetime(2024, 1, 5, 9, 0, 10), [timedelta(seconds=s) for s in (0, 30, 120)]
    rows = [["clock", "stamp", "lasted"], *([(day + g).time(), day + g, g + timedelta(1)] for g in gaps)]
    path = workbook(Notes=[["Timed by Ann"]], Log=rows)
    for column, first in (("clock", 32_410), ("stamp", 32_410), ("lasted", 86_400)):
        assert read_data(path, column, unit="seconds") == [first, first + 30, first + 120]


def test_the_order_of_day_and_month_is_never_guessed(saved):
    path = saved("t\n01/02/2024 09:00\n02/02/2024 09:00")
    with pytest.raises(ModelError, match=r"line 2 has `01/02/2024`.*dayfirst=True"):
        read_data(path, unit="days")
    assert read_data(path, unit="hours", dayfirst=True) == [9, 33]
    assert read_data(path, unit="hours", dayfirst=False) == [9, 31 * 24 + 9]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ("13/01/2024|01/14/2024", {}, "one order throughout"), ("24-01-05|24-01-06", {}, "four digits"),
        ("13/01/2024|14/01/2024", {"dayfirst": False}, "does not fit"), ("9:00|9:75", {}, "line 3: `9:75`"),
        ("9:00|930", {}, "line 3: `930`"), ("2024-01-05 9:00|9:30", {}, "line 3 has none"),
        ("Mon 9:00|Tue 9:30", {}, "a whole date"), ("30/02/2024", {}, "line 2"), ("13:00 PM", {}, "line 2"),
        ("9:00", {"unit": "weeks"}, "unit must be one of"), ("13.05.10|13.06.10", {}, "or a clock time"),
    ],
)  # fmt: skip
def test_doubtful_times_are_refused(times, options, message, saved):
    with pytest.raises(ModelError, match=message):
        read_data(saved("t\n" + times.replace("|", "\n")), "t", **{"unit": "minutes", **options})


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("2:35|1:10|3:05", "is read as hours and minutes"),
        ("12:58:00|12:59:00|1:00:00|1:02:00", "kept on the same day"),
        ("20:00:00|1:00:00|9:00:00|3:00:00", "not taken for a log"),
        ("0.375|0.3755|0.4", "they count days"),
    ],
)
def test_times_that_could_be_read_another_way_get_a_warning(times, message, saved):
    with pytest.warns(ModelWarning, match=message):
        assert max(read_data(saved(times.replace("|", "\n")), unit="hours")) < 24

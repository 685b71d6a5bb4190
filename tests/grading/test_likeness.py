from deskit.grading.gradebooks.names import Identity
from deskit.grading.marking.likeness import alike_pairs
from deskit.grading.marking.marksheets import Marksheet

COMMON = "total = 0\nfor gap in gaps:\n    total = total + gap / len(gaps)\nmean = round(total, 3)\n"
ODD = """sums = [0]
while len(sums) <= len(gaps):
    sums.append(sums[-1] + gaps[len(sums) - 1])
mean = sums[-1] / float('7')"""


def pairs(*answers):
    sheets = [Marksheet(f"s{at}", "quiz", Identity(""), code={"1": code}) for at, code in enumerate(answers)]
    return [(pair.first, pair.second) for pair in alike_pairs(sheets)]


def test_a_disguised_copy_is_listed_and_the_common_answer_is_not():
    disguised = "# My own work\n" + ODD.replace("sums", "running").replace("'", '"').replace(" + ", "+")
    assert pairs(ODD, disguised, *[COMMON] * 20) == [("s0", "s1")]


def test_a_ring_of_copies_is_listed():
    assert len(pairs(*[ODD] * 4, *[COMMON] * 26)) == 6


def test_short_answers_and_blanks_are_no_evidence():
    assert pairs("t = 17.25", "t = 17.25", "", "", COMMON, ODD) == []

import csv
import io

import pytest

from fogline.base.csv_text import write_rows


def written(value):
    file = io.StringIO(newline="")
    write_rows(file, [[value, "end"]])
    ((first, _),) = csv.reader(io.StringIO(file.getvalue(), newline=""))
    return first


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@a", " =1", "\t1", "\r1"])
def test_a_formula_becomes_text(text):
    assert written(text) == "'" + text


@pytest.mark.parametrize("value", [-1.5, "a=b", 'a,"b"\nc', "a\r=1", "é"])
def test_other_values_are_unchanged(value):
    assert written(value) == str(value)

import polars as pl
import pytest

from vesica.errors import VesicaError
from vesica_etl.formats.numbers import to_numbers, try_numbers


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "-2e3", None, "NaN", "not specified"], [1.5, -2000, None, None, None]),
        (["1,5", "1,234"], [1.5, 1.234]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234,5", "2"], [1234.5, 2]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["−0.5", "１２", " 3 "], [-0.5, 12, 3]),
    ],
)
def test_numbers_in_any_unambiguous_notation(cells, expected):
    assert to_numbers(pl.Series("x", cells), source="f").to_list() == expected


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["12", "1,234"], "'1,234' may be 1.234 or 1234"),
        (["1.5", "2,5"], "'2,5' has another decimal mark"),
        (["12", ">60"], "'>60' is not a number"),
        (["12", "1 2"], "'1 2' is not a number"),
        (["12", "-Inf"], "'-Inf' is infinite"),
    ],
)
def test_the_rest_is_refused_with_line_and_value(cells, cause):
    with pytest.raises(VesicaError, match=f"f.csv, line 9, column 'age': {cause}"):
        to_numbers(pl.Series("age", cells), source="f.csv", lines=pl.Series([4, 9]))
    assert try_numbers(pl.Series(cells)) is None

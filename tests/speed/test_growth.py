"""Work that once grew with the square of the patients, counted and not timed."""

from unittest.mock import patch

import polars as pl

from vesica_plugins.discovery.covariates import encode
from vesica_plugins.signatures.terms import Covariate


def test_a_column_of_ids_is_not_read_again_for_each_id():
    ids = [f"id{number}" for number in range(200)] + ["same"] * 50
    with patch.object(Covariate, "values", autospec=True, side_effect=Covariate.values) as read:
        terms = encode(pl.DataFrame({"column:barcode": ids}))
    assert [term.levels for term in terms] == [("same",)]
    assert read.call_count == 1

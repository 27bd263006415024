"""DESeq2's Wald test on counts (Love 2014), by PyDESeq2."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from vesica_plugins.methods.limma import RowEffects, design_matrix


def deseq2(
    counts: ArrayLike, contrast: ArrayLike, covariates: ArrayLike | None = None
) -> RowEffects:
    """As `moderated_t`, for genes by samples. Fold changes are log2, and not shrunk.

    `mean` is log2(1 + the mean normalized count). A gene with an outlying count has no p-value.
    """
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    from vesica_plugins.methods.deseq2_inference import BlockInference

    class DataSet(DeseqDataSet):
        def calculate_cooks(self) -> None:
            # Its rough dispersions copy this layer four times: the peak of the whole fit.
            self.layers["normed_counts"] = self.layers["normed_counts"].astype(np.float32)
            super().calculate_cooks()

    table = pd.DataFrame(np.rint(np.asarray(counts).T).astype(np.int64))
    table = table.rename(index=str, columns=str)
    design = pd.DataFrame(design_matrix(contrast, covariates), index=table.index)
    design.columns = ["Intercept", *(f"term_{i}" for i in range(1, design.shape[1]))]
    inference = BlockInference(n_cpus=1)
    factors = "ratio" if (table > 0).all().any() else "poscounts"
    with warnings.catch_warnings(action="ignore"):
        data = DataSet(
            counts=table,
            metadata=design,
            design=design,
            size_factors_fit_type=factors,
            inference=inference,
            quiet=True,
            low_memory=True,
        )
        # PyDESeq2 has its own copy, and makes several more.
        del table
        data.X = data.X.astype(np.promote_types(np.int32, np.min_scalar_type(-data.X.max() - 1)))
        data.deseq2()
        last_term = np.eye(design.shape[1])[-1]
        test = DeseqStats(
            data, last_term, independent_filter=False, inference=inference, quiet=True
        )
        test.summary()
    columns = ["log2FoldChange", "baseMean", "lfcSE", "stat", "pvalue"]
    change, mean, se, statistic, p_value = test.results_df[columns].to_numpy(dtype=float).T
    return RowEffects(change, np.log2(mean + 1), se, statistic, p_value)

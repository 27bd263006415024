"""The words that the warehouse uses. Ordered ones run from the reference level upwards."""

from typing import Literal, get_args

Endpoint = Literal["os", "dss", "pfs", "dfs", "rfs"]
Scale = Literal["counts", "tpm", "fpkm", "linear", "log2", "log-ratio", "z-score", "beta"]

ENDPOINTS: tuple[str, ...] = get_args(Endpoint)
SCALES: tuple[str, ...] = get_args(Scale)
LAYERS = ("expression", "mirna", "methylation", "copy_number")
ASSAYS = (*LAYERS, "mutations", "segments")
TISSUES = ("primary", "normal", "recurrent", "metastatic", "other")

LOG2_TPM = "log2(TPM+1)"
LOG2_CPM = "log2(CPM+1)"
LOG2_LINEAR = "log2(x+1)"
UNITS = (LOG2_TPM, LOG2_CPM, LOG2_LINEAR, "log2", "log-ratio", "z-score", "beta", "linear")
# Each gene has its own zero in these, so two genes cannot be compared within a sample.
GENE_CENTRED_UNITS = ("log-ratio", "z-score")

CLINICAL_LEVELS = {
    "sex": ("female", "male"),
    "stage": ("0", "I", "II", "III", "IV"),
    "t_stage": ("T0", "Ta", "Tis", "T1", "T2", "T3", "T4"),
    "n_stage": ("N0", "N1", "N2", "N3", "N+"),
    "m_stage": ("M0", "M1"),
    "grade": ("low", "intermediate", "high"),
    "setting": ("nmibc", "mibc", "metastatic"),
    "response": ("CR", "PR", "SD", "PD"),
}
TREATMENTS = ("bcg", "chemotherapy", "immunotherapy")
CLINICAL_COLUMNS = ("age", *CLINICAL_LEVELS, *TREATMENTS)

DAYS_PER = {"days": 1.0, "months": 30.4375, "years": 365.25}

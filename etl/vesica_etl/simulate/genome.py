"""Simulated copy number, by whole chromosome arms, and somatic mutations."""

import numpy as np
import polars as pl

from vesica_etl.simulate.biology import Floats, genes_of, panel

# The centromere and the end of chromosomes 1 to 22, in megabases of hg38
_CENTROMERES = (
    123,
    93,
    90,
    50,
    48,
    59,
    60,
    45,
    43,
    39,
    53,
    35,
    17,
    17,
    19,
    36,
    25,
    18,
    26,
    28,
    12,
    15,
)
_ENDS = (
    248,
    242,
    198,
    190,
    181,
    170,
    159,
    145,
    138,
    133,
    135,
    133,
    114,
    107,
    101,
    90,
    83,
    80,
    58,
    64,
    46,
    50,
)
ARMS = {
    f"{number}{arm}": (str(number), start * 10**6 + 1, end * 10**6)
    for number, (centromere, last) in enumerate(zip(_CENTROMERES, _ENDS, strict=True), start=1)
    for arm, start, end in (("p", 0, centromere), ("q", centromere, last))
}
# arm: the subtype in which most tumours change it, and by what log ratio
PLANTED_ARMS = {
    **{"3q": ("basal", 0.55), "5p": ("basal", 0.55), "7p": ("basal", 0.55), "5q": ("basal", -0.6)},
    **{"9p": ("luminal", -0.6), "9q": ("luminal", -0.6), "1q": ("luminal", 0.55)},
    "20q": ("luminal", 0.55),
}
# gene: the share of basal and of luminal tumours in which it is mutated
DRIVERS = {
    **{"TP53": (0.68, 0.3), "RB1": (0.32, 0.06), "FGFR3": (0.03, 0.3), "KDM6A": (0.15, 0.36)},
    **{"TTN": (0.42, 0.42), "KMT2D": (0.27, 0.27), "ARID1A": (0.24, 0.24), "MUC16": (0.24, 0.24)},
    **{"PIK3CA": (0.21, 0.21), "SYNE1": (0.18, 0.18), "EP300": (0.15, 0.15), "STAG2": (0.1, 0.17)},
}
_CLASSES = {"Missense_Mutation": 0.63, "Silent": 0.22, "Nonsense_Mutation": 0.09}
_CLASSES |= {"Splice_Site": 0.03, "Frame_Shift_Del": 0.03}


def arm_changes(tumours: pl.DataFrame, rng: np.random.Generator) -> Floats:
    """Log ratios, ARMS by tumours."""
    shape = (len(ARMS), tumours.height)
    ratios = rng.choice([-0.55, 0, 0.5], shape, p=[0.06, 0.88, 0.06])
    for arm, (subtype, change) in PLANTED_ARMS.items():
        changed = (tumours["subtype"] == subtype).to_numpy() & (rng.random(tumours.height) < 0.8)
        ratios[list(ARMS).index(arm), changed] = change
    return ratios + rng.normal(0, 0.04, shape)


def gene_copy_number(arms: Floats, rng: np.random.Generator) -> tuple[list[str], Floats]:
    genes = panel().filter(pl.col("arm").is_in(list(ARMS))).gather_every(3)
    ratios = arms[[list(ARMS).index(arm) for arm in genes["arm"]]]
    return genes["gene"].to_list(), ratios + rng.normal(0, 0.08, ratios.shape)


def segments(samples: list[str], arms: Floats) -> pl.DataFrame:
    places = pl.DataFrame(list(ARMS.values()), ["Chromosome", "Start", "End"], orient="row")
    rows = pl.DataFrame({"Sample": samples}).join(places, how="cross", maintain_order="left_right")
    probes = (pl.col("End") - pl.col("Start")) // 2000
    return rows.with_columns(Num_Probes=probes, Segment_Mean=arms.T.ravel())


def mutations(tumours: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    passengers = np.array(genes_of("background", "stroma", "immune"))
    hits: list[tuple[str, str, bool]] = []
    for sample, subtype in tumours.select("sample", "subtype").iter_rows():
        shares = {gene: pair[subtype == "luminal"] for gene, pair in DRIVERS.items()}
        hits += [(sample, gene, True) for gene, share in shares.items() if rng.random() < share]
        burden = 1 + rng.poisson(rng.lognormal(3, 0.7))
        hits += [(sample, gene, False) for gene in rng.choice(passengers, burden).tolist()]
    calls = pl.DataFrame(hits, ["sample", "gene", "is_driver"], orient="row")
    calls = calls.join(panel(), "gene", maintain_order="left")
    classes = rng.choice(list(_CLASSES), calls.height, p=list(_CLASSES.values()))
    classes[calls["is_driver"].to_numpy() & (classes == "Silent")] = "Missense_Mutation"
    places = [ARMS.get(arm, (arm[:-1], 10**7)) for arm in calls["arm"]]
    position = np.array([place[1] for place in places]) + rng.integers(10**6, size=calls.height)
    is_deletion = classes == "Frame_Shift_Del"
    return pl.DataFrame(
        {
            "Hugo_Symbol": calls["gene"],
            "Chromosome": [place[0] for place in places],
            "Start_Position": position,
            "End_Position": position,
            "Variant_Classification": classes,
            "Variant_Type": np.where(is_deletion, "DEL", "SNP"),
            "Reference_Allele": rng.choice(["C", "G"], calls.height),
            "Tumor_Seq_Allele2": np.where(is_deletion, "-", rng.choice(["A", "T"], calls.height)),
            "Tumor_Sample_Barcode": calls["sample"],
        }
    )

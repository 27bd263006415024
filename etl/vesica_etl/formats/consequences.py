"""MAF's variant classes, from MAF's own words, Sequence Ontology terms (VEP) or ANNOVAR's."""

import re

# From the most severe down: of a variant's several consequences, the first here counts.
_TERMS = {
    "Splice_Site": "splice_acceptor splice_donor splice transcript_ablation exon_loss splicing",
    "Nonsense_Mutation": "stop_gained nonsense stopgain",
    "Frame_Shift_Del": "frameshift_deletion",
    "Frame_Shift_Ins": "frameshift_insertion",
    "Frame_Shift": "frameshift frameshift_substitution",
    "Nonstop_Mutation": "stop_lost stoploss nonstop",
    "Translation_Start_Site": "start_lost startloss initiator_codon start_codon_snp"
    " start_codon_del start_codon_ins de_novo_start_inframe de_novo_start_outofframe",
    "In_Frame_Ins": "inframe_insertion disruptive_inframe_insertion conservative_inframe_insertion"
    " nonframeshift_insertion",
    "In_Frame_Del": "inframe_deletion disruptive_inframe_deletion conservative_inframe_deletion"
    " nonframeshift_deletion",
    "In_Frame": "protein_altering",
    "Missense_Mutation": "missense coding_sequence nonsynonymous_snv nonsynonymous"
    " nonframeshift_substitution rare_amino_acid",
    "Splice_Region": "splice_donor_5th_base splice_donor_region splice_polypyrimidine_tract",
    "Silent": "synonymous synonymous_snv stop_retained start_retained incomplete_terminal_codon",
    "RNA": "mature_mirna non_coding_transcript_exon non_coding_exon ncrna_exonic lincrna",
    "5'UTR": "5_prime_utr utr5",
    "3'UTR": "3_prime_utr utr3",
    "Intron": "intronic ncrna_intronic nmd_transcript non_coding_transcript intragenic",
    "5'Flank": "upstream_gene upstream promoter",
    "3'Flank": "downstream_gene downstream",
    "IGR": "intergenic intergenic_region regulatory_region tf_binding_site",
    "Targeted_Region": "",
    "Fusion": "",
    "Unknown": "",
}


def _key(term: str) -> str:
    return re.sub(r"[\W_]", "", term.casefold()).removesuffix("variant")


_CLASS_OF = {_key(term): name for name, terms in _TERMS.items() for term in (name, *terms.split())}
_RANK = {name: rank for rank, name in enumerate(_TERMS)}


def classify(consequence: str) -> str | None:
    """The class, or None for an unknown word. Frame_Shift and In_Frame still lack _Ins or _Del."""
    classes = [_CLASS_OF.get(_key(term)) for term in re.split("[;&,]", consequence)]
    return min(filter(None, classes), key=_RANK.__getitem__, default=None)

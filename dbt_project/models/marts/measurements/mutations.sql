select
    cohort,
    sample,
    symbol,
    classification,
    chromosome,
    start_position,
    end_position,
    reference_allele,
    tumour_allele,
    variant_type,
    protein_change,
    coalesce(classification in (
        'Missense_Mutation', 'Nonsense_Mutation', 'Nonstop_Mutation', 'Splice_Site',
        'Translation_Start_Site', 'Frame_Shift_Del', 'Frame_Shift_Ins', 'In_Frame_Del', 'In_Frame_Ins'
    ), false) as is_nonsynonymous
from {{ source('core', 'mutations') }}

select
    cohorts.cohort,
    cohorts.title,
    matrices.unit,
    cohorts.is_simulated,
    cohorts.platform,
    cohorts.citation,
    cohorts.files::text,
    cohorts.loaded_at
from {{ source('core', 'cohorts') }} as cohorts
left join {{ source('core', 'matrices') }} as matrices
    on matrices.cohort = cohorts.cohort and matrices.layer = 'expression' and matrices.unit is not null

select matrices.cohort, matrix_samples.sample, matrices.layer as assay
from {{ source('core', 'matrices') }} as matrices
inner join {{ source('core', 'matrix_samples') }} as matrix_samples using (matrix_id)
where matrices.unit is not null

union all

select cohort, sample, 'mutations'
from {{ source('core', 'sequenced') }}

union all

select cohort, sample, 'segments'
from {{ source('core', 'samples') }} as samples
where exists (
    select from {{ source('core', 'segments') }} as segments
    where (segments.cohort, segments.sample) = (samples.cohort, samples.sample)
)

select
    cohort, sample, patient, tissue, has_expression,
    {{ planned_as_common('exclusion is null') }} as stands_for_patient
from {{ ref('stg_samples') }}

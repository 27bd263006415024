select
    cohort, sample, patient, tissue, has_expression,
    -- The planner expects a bare `is null` to keep one row in 200, and then joins in nested loops.
    case when exclusion is null then true else false end as stands_for_patient
from {{ ref('stg_samples') }}

select
    cohort,
    is_simulated,
    endpoint,
    subset,
    signature,
    variant,
    role,
    count(*) over (partition by cohort, endpoint, subset) as signatures,
    n,
    events,
    c_index,
    ci_low,
    ci_high,
    rank,
    best,
    difference,
    difference_low,
    difference_high,
    p_value,
    run_id
from {{ source('results', 'signature_ranks') }}
inner join {{ source('core', 'cohorts') }} using (cohort)

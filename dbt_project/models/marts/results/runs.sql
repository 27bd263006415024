select
    run_id,
    analysis,
    cohort,
    endpoint,
    name,
    variant,
    status,
    is_current,
    exists (
        select
        from {{ source('core', 'run_inputs') }} as inputs
        inner join {{ source('core', 'artifacts') }} as present using (key)
        where inputs.run_id = runs.run_id and inputs.checksum <> present.checksum
    ) as is_stale,
    retired_because,
    message,
    options,
    seed,
    versions,
    (
        select jsonb_object_agg(key, checksum)
        from {{ source('core', 'run_inputs') }}
        where run_id = runs.run_id
    ) as input_checksums,
    started_at,
    seconds,
    run_by
from {{ source('core', 'runs') }} as runs

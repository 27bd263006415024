with details as (
    select run_id, 'option' as kind, option.key, option.value
    from {{ source('core', 'runs') }}, jsonb_each(options) as option
    union all
    select run_id, 'version', version.key, version.value
    from {{ source('core', 'runs') }}, jsonb_each(versions) as version
    union all
    select run_id, 'input', key, to_jsonb(checksum)
    from {{ source('core', 'run_inputs') }}
)

select
    run_id,
    analysis,
    cohort,
    name,
    variant,
    is_current,
    kind::text as kind,
    key::text as key,
    (value #>> '{}')::text as value,
    case when jsonb_typeof(value) = 'number' then value::float8 end as number
from details
inner join {{ source('core', 'runs') }} using (run_id)

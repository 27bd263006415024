-- A union and not a full join, so that a filter on the name reaches both tables.
with paired as (
    select
        cohort, sample, name, variant,
        max(score) as score, max(label) as label, max(confidence) as confidence
    from (
        select cohort, sample, name, variant, value as score, null::text as label, null::float8 as confidence
        from {{ source('results', 'sample_scores') }}
        union all
        select cohort, sample, name, variant, null, label, confidence
        from {{ source('results', 'sample_groups') }}
    ) as either
    group by cohort, sample, name, variant
)

select name, variant, score, label, confidence, patients.*
from paired
inner join {{ ref('patients') }} as patients using (cohort, sample)

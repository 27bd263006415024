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

select name, variant, score, label, confidence, {{ columns_of(ref('patients')) | join(', ') }}
from paired
-- An inner join in effect. Written as one, it is expected to give a single row.
left join {{ ref('patients') }} as patients using (cohort, sample)
where {{ planned_as_common('patient is not null') }}

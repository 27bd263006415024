with filled as (
    select cohort, fields.key as field, false as is_original, count(fields.value) as filled
    from {{ ref('clinical') }} as clinical
    cross join lateral jsonb_each_text(to_jsonb(clinical) - 'cohort' - 'patient') as fields
    group by cohort, fields.key

    union all

    select cohort, name, true, count(distinct patient) filter (where value is not null)
    from {{ ref('clinical_columns') }}
    left join {{ ref('clinical_values') }} using (cohort, name)
    group by cohort, name
)

select cohort, field, is_original, patients, filled, filled / patients::double precision as filled_share
from filled
inner join (
    select cohort, count(*) as patients from {{ ref('clinical') }} group by cohort
) as sizes using (cohort)

with counts as (
    select
        cohort
        {%- for field in columns_of(ref('clinical')) if field not in ('cohort', 'patient') %},
        count({{ field }}) as {{ field }}
        {%- endfor %}
    from {{ ref('clinical') }}
    group by cohort
),

filled as (
    select cohort, fields.key as field, false as is_original, fields.value::bigint as filled
    from counts
    cross join lateral jsonb_each_text(to_jsonb(counts) - 'cohort') as fields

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

-- Tumours often lose Y or silence XIST, so a sex is called only where no marker speaks against it.
with markers as (
    select
        cohort,
        sample,
        case when symbol = 'XIST' then 'xist' else 'y' end as marker,
        avg(value) as level
    from {{ ref('expression') }}
    where symbol in ('XIST', 'RPS4Y1', 'DDX3Y', 'KDM5D', 'EIF1AY')
    group by 1, 2, 3
),

recorded as (
    select cohort, sample, patient, sex, marker, level
    from markers
    inner join {{ source('core', 'samples') }} using (cohort, sample)
    inner join {{ ref('clinical') }} using (cohort, patient)
),

levels as (
    select
        cohort,
        marker,
        percentile_cont(0.5) within group (order by level) filter (where sex = 'female') as female,
        percentile_cont(0.5) within group (order by level) filter (where sex = 'male') as male,
        min(level) as lowest,
        max(level) as highest
    from recorded
    group by cohort, marker
),

-- Half-way between the sexes' medians. Failing that, the middle of a range too wide for one sex.
thresholds as (
    select
        cohort,
        marker,
        case
            when abs(female - male) > 1 then (female + male) / 2
            when highest - lowest > 4 then (highest + lowest) / 2
        end as threshold
    from levels
),

called as (
    select
        cohort,
        sample,
        patient,
        sex as recorded_sex,
        max(level) filter (where marker = 'xist') as xist,
        max(level) filter (where marker = 'y') as y_genes,
        bool_or(level > threshold) filter (where marker = 'xist') as has_xist,
        bool_or(level > threshold) filter (where marker = 'y') as has_y
    from recorded
    inner join thresholds using (cohort, marker)
    group by cohort, sample, patient, sex
),

expressed as (
    select
        *,
        case
            when has_xist and has_y is not true then 'female'
            when has_y and has_xist is not true then 'male'
        end as expressed_sex
    from called
)

select
    cohort, sample, patient, recorded_sex, expressed_sex, xist, y_genes,
    recorded_sex <> expressed_sex as is_mismatch
from expressed

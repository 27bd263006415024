-- For each endpoint, a loaded patient is in exactly one of `analysis_set` and `exclusions`.
with accounted as (
    select cohort, endpoint, patient from {{ ref('analysis_set') }}
    union all
    select cohort, endpoint, item from {{ ref('exclusions') }} where kind = 'patient'
)

select cohort, endpoint, patient
from {{ ref('clinical') }}
inner join {{ source('core', 'endpoints') }} using (cohort)
left join accounted using (cohort, endpoint, patient)
group by cohort, endpoint, patient
having count(accounted.patient) <> 1

-- The one place that decides who can be analysed for an endpoint.
select
    patients.cohort,
    endpoints.endpoint,
    patients.patient,
    samples.sample,
    survival.days,
    survival.event,
    coalesce(survival.competing, false) as competing,
    case
        when samples.sample is null then 'no sample'
        when not samples.is_eligible and samples.tissue = 'normal' then 'only normal tissue'
        when not samples.is_eligible then 'no primary tumour sample'
        when samples.exclusion is not null then 'no tumour sample with expression data'
        when survival.days is null and survival.event is null then 'no follow-up'
        when survival.days is null and survival.event then 'an event with no time'
        when survival.days is null then 'no follow-up time'
        when survival.days < 0 then 'negative follow-up time'
        when survival.days = 0 then 'zero follow-up time'
        when survival.event is null then 'no event status'
    end as exclusion
from {{ source('core', 'patients') }} as patients
inner join {{ source('core', 'endpoints') }} as endpoints using (cohort)
left join {{ source('core', 'survival') }} as survival using (cohort, patient, endpoint)
left join (
    select * from {{ ref('stg_samples') }} where {{ planned_as_common('preference = 1') }}
) as samples using (cohort, patient)

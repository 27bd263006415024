select distinct on (cohort, name, patient) cohort, patient, name, value, number
from {{ ref('clinical_values') }} as cells
left join (
    select cohort, sample, preference from {{ ref('stg_samples') }}
) as samples using (cohort, sample)
where cells.sample is null or samples.preference = 1
order by cohort, name, patient, cells.sample nulls last, value

select distinct on (cohort, assay, patient) cohort, assay, patient, sample
from {{ ref('stg_samples') }}
inner join {{ ref('stg_assays') }} using (cohort, sample)
where is_eligible
order by cohort, assay, patient, preference

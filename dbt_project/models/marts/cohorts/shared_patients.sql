select distinct own.cohort, own.patient, other.cohort as other_cohort, other.patient as other_patient
from {{ ref('patient_keys') }} as own
inner join {{ ref('patient_keys') }} as other on other.key = own.key and other.cohort <> own.cohort

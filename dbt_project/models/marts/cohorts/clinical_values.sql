select cohort, patient, sample, name, value, number
from {{ source('core', 'clinical_values') }}

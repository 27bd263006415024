select cohort, patient, key
from {{ source('core', 'patient_keys') }}

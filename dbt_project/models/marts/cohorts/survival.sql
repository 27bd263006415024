select cohort, patient, endpoint, days, event, coalesce(competing, false) as competing
from {{ source('core', 'survival') }}

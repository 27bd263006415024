select cohort, sample, feature as symbol, value
from {{ ref('stg_measurements') }}
where layer = 'expression'

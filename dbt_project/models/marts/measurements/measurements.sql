select cohort, layer, sample, feature, value
from {{ ref('stg_measurements') }}

select cohort, name, is_numeric, is_baseline
from {{ source('core', 'clinical_columns') }}

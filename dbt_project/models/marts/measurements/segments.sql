select cohort, sample, genome, chromosome, start_position, end_position, probes, log_ratio
from {{ source('core', 'segments') }}

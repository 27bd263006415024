select cohort, endpoint, patient, sample, days, event, competing
from {{ ref('stg_follow_up') }}
where {{ planned_as_common('exclusion is null') }}

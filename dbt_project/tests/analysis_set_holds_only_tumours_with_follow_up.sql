select cohort, endpoint, sample
from {{ ref('analysis_set') }}
inner join {{ ref('samples') }} using (cohort, sample)
where tissue in ('normal', 'other') or not days > 0

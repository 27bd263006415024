select cohort, patient as item, exclusion as reason, 'patient' as kind, endpoint
from {{ ref('stg_follow_up') }}
where exclusion is not null

union all

select cohort, sample, exclusion, 'sample', null
from {{ ref('stg_samples') }}
where exclusion is not null

union all

select matrices.cohort, features.feature, features.reason, 'feature', null
from {{ source('core', 'feature_genes') }} as features
inner join {{ source('core', 'matrices') }} as matrices using (matrix_id)
where features.reason is not null

union all

select cohort, item, reason, 'row', null
from {{ source('core', 'left_out') }}

select
    cohort, patient, age, sex, stage, t_stage, n_stage, m_stage, grade, setting,
    response, bcg, chemotherapy, immunotherapy
from {{ source('core', 'patients') }}

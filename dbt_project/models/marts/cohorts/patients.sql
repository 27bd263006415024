select
    cohort,
    patient,
    samples.sample,
    cohorts.is_simulated,
    age, sex, stage, t_stage, n_stage, m_stage, grade, setting,
    response, bcg, chemotherapy, immunotherapy
    {%- for endpoint in ['os', 'dss', 'pfs', 'dfs', 'rfs'] %},
    {{ endpoint }}.days as {{ endpoint }}_days,
    {{ endpoint }}.event as {{ endpoint }}_event
    {%- endfor %}
from {{ ref('clinical') }}
inner join {{ source('core', 'cohorts') }} as cohorts using (cohort)
left join (
    select cohort, patient, sample from {{ ref('samples') }} where stands_for_patient
) as samples using (cohort, patient)
{%- for endpoint in ['os', 'dss', 'pfs', 'dfs', 'rfs'] %}
left join (
    select * from {{ ref('survival') }} where endpoint = '{{ endpoint }}'
) as {{ endpoint }} using (cohort, patient)
{%- endfor %}

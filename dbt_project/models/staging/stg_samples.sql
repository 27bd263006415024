-- The one place that decides which sample stands for a patient.
with measured as (
    select
        samples.*,
        patients.setting,
        expressed.sample is not null as has_expression,
        bool_or(expressed.sample is not null) over cohort as cohort_has_expression,
        bool_or(samples.tissue = 'primary') over cohort as cohort_has_primary
    from {{ source('core', 'samples') }} as samples
    inner join {{ source('core', 'patients') }} as patients using (cohort, patient)
    left join (
        select cohort, sample from {{ ref('stg_assays') }} where assay = 'expression'
    ) as expressed using (cohort, sample)
    window cohort as (partition by cohort)
),

judged as (
    select
        *,
        -- A later tumour is no baseline measurement, unless the study is of such tumours.
        tissue = 'primary' or (
            tissue in ('recurrent', 'metastatic')
            and (setting is not distinct from 'metastatic' or not cohort_has_primary)
        ) as is_eligible
    from measured
),

ranked as (
    select
        *,
        row_number() over (
            partition by cohort, patient
            order by
                is_eligible desc,
                has_expression desc,
                array_position(array['primary', 'recurrent', 'metastatic'], tissue),
                sample collate "C"
        ) as preference
    from judged
)

select
    cohort,
    sample,
    patient,
    tissue,
    has_expression,
    is_eligible,
    preference,
    case
        when tissue = 'normal' then 'normal tissue'
        when not is_eligible then 'not a primary tumour'
        when cohort_has_expression and not has_expression then 'no expression data'
        when preference > 1 then 'another sample stands for this patient'
    end as exclusion
from ranked

select
    cohort,
    title,
    is_simulated,
    unit,
    (select count(*) from {{ ref('clinical') }} where cohort = c.cohort) as patients,
    (select count(*) from {{ source('core', 'samples') }} where cohort = c.cohort) as samples,
    (
        select features from {{ ref('layers') }} where cohort = c.cohort and layer = 'expression'
    ) as genes,
    (
        select string_agg(distinct setting, ', ') from {{ ref('clinical') }} where cohort = c.cohort
    ) as settings,
    (
        select string_agg(endpoint, ', ' order by endpoint <> 'os', endpoint)
        from {{ source('core', 'endpoints') }}
        where cohort = c.cohort
    ) as endpoints,
    (
        select string_agg(layer, ', ' order by layer) from {{ ref('layers') }} where cohort = c.cohort
    ) as layers,
    (select count(*) from {{ source('core', 'sequenced') }} where cohort = c.cohort) as sequenced,
    (select count(*) from {{ ref('mutations') }} where cohort = c.cohort) as mutations,
    (
        select count(*) from {{ ref('stg_assays') }} where cohort = c.cohort and assay = 'segments'
    ) as segmented
from {{ ref('cohorts') }} as c

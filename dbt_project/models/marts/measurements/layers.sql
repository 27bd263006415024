select
    derived.cohort,
    derived.layer,
    derived.unit,
    measured.scale as source_scale,
    derived.features,
    measured.features as source_features,
    (
        select count(*) from {{ source('core', 'matrix_samples') }} where matrix_id = derived.matrix_id
    ) as samples,
    case
        when measured.matrix_id <> derived.matrix_id and exists (select from {{ ref('genes') }})
            then (
                select count(distinct symbol)
                from {{ source('core', 'feature_genes') }}
                inner join {{ ref('genes') }} using (symbol)
                where matrix_id = measured.matrix_id
            )
    end as catalogued
from {{ source('core', 'matrices') }} as derived
left join {{ source('core', 'matrices') }} as measured
    on (measured.cohort, measured.layer) = (derived.cohort, derived.layer) and measured.scale is not null
where derived.unit is not null

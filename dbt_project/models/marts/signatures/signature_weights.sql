select signature, kind, transform, unit, position, gene, other_gene, weight, mean, sd
from {{ ref('published_weights') }} as published
where not exists (
    select from {{ source('core', 'models') }} where name = published.signature and is_current
)

union all

{{ terms_of(source('core', 'models')) }}
    and models.is_current

select signature, kind, transform, unit, position, gene, other_gene, weight, mean, sd
from {{ ref('published_weights') }} as published
where not exists (
    select from {{ source('core', 'models') }} where name = published.signature and is_current
)

union all

select
    models.name,
    models.document ->> 'kind',
    coalesce(models.document ->> 'transform', 'none'),
    models.document ->> 'unit',
    (terms.number - 1)::integer,
    terms.term ->> 'gene',
    terms.term ->> 'other',
    (terms.term ->> 'weight')::double precision,
    (terms.term ->> 'mean')::double precision,
    (terms.term ->> 'sd')::double precision
from {{ source('core', 'models') }} as models
cross join lateral json_array_elements(models.document -> 'terms') with ordinality as terms (term, number)
where models.is_current and models.document ->> 'kind' in ('linear', 'pairs')

select
    name,
    title,
    parquet is null as is_gene_sets,
    citation,
    terms,
    loaded_at
from {{ source('core', 'resources') }}

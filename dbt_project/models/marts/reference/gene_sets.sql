select distinct
    sets.name as collection,
    sets.gene_set,
    coalesce(names.symbol, members.gene) as symbol,
    members.weight
from {{ source('core', 'gene_sets') }} as sets
cross join lateral unnest(sets.genes, sets.weights) as members (gene, weight)
left join {{ ref('gene_names') }} as names on names.name = upper(members.gene)

-- With the keys of the tables, this gives `expression` its grain without reading every value.
select matrix_id, block, feature
from {{ source('core', 'matrix_rows') }}
left join (
    select matrix_id, block, count(*) as samples
    from {{ source('core', 'matrix_samples') }}
    group by matrix_id, block
) as blocks using (matrix_id, block)
where cardinality(vals) is distinct from samples

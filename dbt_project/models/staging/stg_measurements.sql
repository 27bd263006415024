select
    matrices.cohort,
    matrices.layer,
    matrix_samples.sample,
    matrix_rows.feature,
    nullif(cell.value, 'NaN') as value
from {{ source('core', 'matrices') }} as matrices
inner join {{ source('core', 'matrix_rows') }} as matrix_rows using (matrix_id)
inner join {{ source('core', 'matrix_samples') }} as matrix_samples using (matrix_id, block)
-- `offset 0` keeps the subscript here. Without it, sorts and hashes carry whole arrays.
cross join lateral (select matrix_rows.vals[matrix_samples.slot] as value offset 0) as cell
where matrices.unit is not null

select matrix_id, feature
from {{ source('core', 'matrix_rows') }}
inner join {{ source('core', 'matrices') }} using (matrix_id)
where unit is not null and block = 0
group by matrix_id, feature
having count(*) > 1

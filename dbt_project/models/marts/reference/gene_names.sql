select name, symbol
from {{ source('core', 'gene_names') }}

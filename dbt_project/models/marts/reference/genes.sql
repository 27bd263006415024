select
    gene_id, symbol, biotype, name, hgnc_id, entrez_id, chromosome, start_position, end_position,
    cytoband, length
from {{ source('core', 'genes') }}

{# The matrix's row for a gene: by its name, by its current symbol, or else in another case. #}
{% set features %}
    select feature from {{ source('core', 'matrix_rows') }} where matrix_id = matrices.matrix_id
{% endset %}

with signatures as (
    select signature, kind, transform, unit, count(*) as terms
    from {{ ref('signature_weights') }}
    where weight <> 0
    group by signature, kind, transform, unit
)

select matrices.cohort, scores.sample, signatures.signature, scores.value
from {{ source('core', 'matrices') }} as matrices
cross join signatures
-- One cohort and signature at a time, so that a filter on either spares the rest.
cross join lateral (
    with weights as materialized (
        select * from {{ ref('signature_weights') }}
        where signature = signatures.signature and weight <> 0
    ),

    genes as materialized (
        select named.gene, coalesce(
            ({{ features }} and feature = named.gene limit 1),
            ({{ features }} and feature = names.symbol limit 1),
            ({{ features }} and upper(feature) = upper(coalesce(names.symbol, named.gene)) limit 1)
        ) as feature
        from (select gene from weights union select other_gene from weights) as named
        left join {{ source('core', 'gene_names') }} as names on names.name = upper(named.gene)
        where named.gene is not null
    ),

    slots as materialized (
        select sample, block, slot
        from {{ ref('assay_samples') }}
        inner join {{ source('core', 'matrix_samples') }} using (sample)
        where cohort = matrices.cohort and assay = 'expression' and matrix_id = matrices.matrix_id
    ),

    -- A pair's two arrays are joined block by block, and only then subscripted.
    blocks as materialized (
        select weights.*, own.block, own.vals, other.vals as other_vals
        from weights
        inner join genes using (gene)
        left join genes as other_genes on other_genes.gene = weights.other_gene
        cross join lateral (
            select block, vals from {{ source('core', 'matrix_rows') }}
            where (matrix_id, feature) = (matrices.matrix_id, genes.feature) offset 0
        ) as own
        left join lateral (
            select vals from {{ source('core', 'matrix_rows') }}
            where (matrix_id, feature, block) = (matrices.matrix_id, other_genes.feature, own.block)
            offset 0
        ) as other on true
    ),

    cells as materialized (
        select sample, position, weight, mean, sd, case
            when other_gene is null then nullif(vals[slot], 'NaN')::double precision
            else (nullif(vals[slot], 'NaN') > nullif(other_vals[slot], 'NaN'))::integer
        end as value
        from blocks
        inner join slots using (block)
    ),

    spreads as (
        select position, avg(value) as mean, nullif(stddev_samp(value), 0) as sd
        from cells
        where signatures.transform = 'cohort-z' and (select count(*) from slots) >= 10
        group by position
    ),

    parts as (
        select sample, weight * case signatures.transform
            when 'training-z' then (value - cells.mean) / cells.sd
            when 'cohort-z' then (value - spreads.mean) / spreads.sd
            else value
        end as part
        from cells
        left join spreads using (position)
    )

    select sample, case
        -- Sums of different pairs' weights that are equal on paper must tie here too.
        when signatures.kind = 'pairs' then round(sum(part)::numeric, 12)::double precision
        else sum(part)
    end as value
    from parts
    group by sample
    having count(part) = signatures.terms
) as scores
where matrices.layer = 'expression' and matrices.unit is not null
    and not (signatures.kind = 'pairs' and matrices.unit in ('log-ratio', 'z-score'))
    and (
        signatures.transform = 'cohort-z'
        or (signatures.unit, matrices.unit) is distinct from ('log2(TPM+1)', 'log2(CPM+1)')
    )

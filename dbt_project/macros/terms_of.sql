{# A row for each term of the linear and pair signatures in a table of names and JSON documents. #}
{% macro terms_of(models) -%}
select
    models.name as signature,
    models.document ->> 'kind' as kind,
    coalesce(models.document ->> 'transform', 'none') as transform,
    models.document ->> 'unit' as unit,
    (terms.number - 1)::integer as position,
    terms.term ->> 'gene' as gene,
    terms.term ->> 'other' as other_gene,
    (terms.term ->> 'weight')::double precision as weight,
    (terms.term ->> 'mean')::double precision as mean,
    (terms.term ->> 'sd')::double precision as sd
from {{ models }} as models
cross join lateral json_array_elements(models.document -> 'terms') with ordinality as terms (term, number)
where models.document ->> 'kind' in ('linear', 'pairs')
{%- endmacro %}

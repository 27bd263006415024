{#
    dbt's own view is dropped with `cascade`, which takes analysts' views with it. This one is
    replaced in place. So a model's columns keep their names, types and order; new ones go last.
#}
{% materialization lasting_view, adapter='postgres' %}
    {%- set view = this.incorporate(type='view') -%}
    {% call statement('main') %}
        set local lock_timeout = '30s';
        create or replace view {{ view }} as ({{ sql }});
        comment on view {{ view }} is $comment${{ model.description }}$comment$;
        {% for column in model.columns.values() %}
        comment on column {{ view }}.{{ column.name }} is $comment${{ column.description }}$comment$;
        {% endfor %}
    {% endcall %}
    {{ adapter.commit() }}
    {{ return({'relations': [view]}) }}
{% endmaterialization %}

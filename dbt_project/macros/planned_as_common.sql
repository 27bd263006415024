{#
The same condition, which the planner now expects half of the rows to meet. Bare, on a computed
column, it expects one in 200, and then runs a whole view again for each row that it joins to it.
#}
{% macro planned_as_common(condition) -%}
case when {{ condition }} then true else false end
{%- endmacro %}

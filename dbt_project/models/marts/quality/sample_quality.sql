-- A sample is compared with the others of its tissue, by its distance from their median in robust
-- standard deviations. The floors keep normalized arrays, whose samples hardly differ, from all
-- standing out.
with summaries as (
    select matrices.cohort, samples.tissue, summaries.*
    from {{ source('core', 'sample_distributions') }} as summaries
    inner join {{ source('core', 'matrices') }} as matrices using (matrix_id)
    inner join {{ source('core', 'samples') }} as samples using (cohort, sample)
),

{%- set median = 'percentile_cont(0.5) within group' %}

centres as (
    select
        cohort,
        tissue,
        {{ median }} (order by mean) as typical_mean,
        {{ median }} (order by maximum - minimum) as typical_range,
        {{ median }} (order by correlation) as typical_correlation
    from summaries
    group by cohort, tissue
    having count(*) >= 5
),

spreads as (
    select
        cohort,
        tissue,
        typical_mean,
        typical_correlation,
        greatest(
            1.4826 * {{ median }} (order by abs(mean - typical_mean)), 0.01 * max(typical_range)
        ) as mean_spread,
        greatest(
            1.4826 * {{ median }} (order by abs(correlation - typical_correlation)), 0.02
        ) as correlation_spread
    from summaries
    inner join centres using (cohort, tissue)
    group by cohort, tissue, typical_mean, typical_correlation
),

judged as (
    select
        *,
        case
            when missing_share > 0.5 then 'more than half of its values are missing'
            when abs(mean - typical_mean) > 5 * mean_spread then 'its level is far from the others'
            -- Where genes are centred, no sample resembles the mean, and correlation says nothing.
            when typical_correlation > 0.5 and typical_correlation - correlation > 5 * correlation_spread
                then 'its profile is unlike the others'
        end as reason
    from summaries
    left join spreads using (cohort, tissue)
)

select
    cohort, sample, tissue, missing_share, minimum, lower_quartile, median, upper_quartile, maximum,
    mean, correlation, reason is not null as is_outlier, reason
from judged

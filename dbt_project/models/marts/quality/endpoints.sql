-- Reverse Kaplan-Meier: the time by which half would have been censored, had nobody had the event.
with times as (
    select
        cohort,
        endpoint,
        days,
        -- Sums of bigints would be numerics, which are several times slower.
        count(*)::integer as patients,
        (count(*) filter (where event))::integer as events,
        (count(*) filter (where competing))::integer as competing_events,
        (count(*) filter (where not event and not competing))::integer as censored,
        sum(count(*)::integer) over (
            partition by cohort, endpoint order by days
            rows between current row and unbounded following
        ) as at_risk
    from {{ ref('analysis_set') }}
    group by cohort, endpoint, days
),

curve as (
    select
        *,
        sum(ln(greatest(1 - censored / at_risk::double precision, 1e-300)))
            over (partition by cohort, endpoint order by days rows unbounded preceding)
            as log_still_followed
    from times
)

select
    cohort,
    endpoint,
    endpoints.definition,
    endpoints.time_origin,
    coalesce(sum(patients), 0)::bigint as patients,
    coalesce(sum(events), 0)::bigint as events,
    coalesce(sum(competing_events), 0)::bigint as competing_events,
    (
        min(days) filter (where log_still_followed < ln(0.5) + 1e-9)
        + coalesce(
            min(days) filter (where log_still_followed < ln(0.5) - 1e-9),
            min(days) filter (where log_still_followed < ln(0.5) + 1e-9)
        )
    ) / 2 as median_follow_up_days,
    max(days) as longest_follow_up_days
from {{ source('core', 'endpoints') }} as endpoints
left join curve using (cohort, endpoint)
group by cohort, endpoint, endpoints.definition, endpoints.time_origin

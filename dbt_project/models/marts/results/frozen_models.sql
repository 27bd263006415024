select
    name,
    document ->> 'kind' as kind,
    document ->> 'title' as title,
    checksum,
    is_current,
    run_id,
    saved_at
from {{ source('core', 'models') }}

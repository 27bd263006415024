models:
  - name: run_details
    description: One row per run and option, version or input. It is the JSON of `runs` in plain columns.
    data_tests:
      - one_row_per: {arguments: {columns: [run_id, kind, key]}}
    columns:
      - {name: run_id, description: The run.}
      - {name: analysis, description: "The analysis, or `study:` and the study."}
      - {name: cohort, description: NULL where the run is about several.}
      - {name: name, description: "What the result is of: a score, a grouping, a model."}
      - {name: variant, description: "Empty by default; else the subset, partial score or other cut-off that was used."}
      - {name: is_current, description: Whether the run's rows are in the result views.}
      - {name: kind, description: "option, version or input."}
      - {name: key, description: "The option, the library, or what was read."}
      - {name: value, description: "Its value, version or checksum. A list is written as JSON, and an option left unset is NULL."}
      - {name: number, description: "The value, where an option is a number."}

models:
  - name: runs
    description: One row per finished run, with what is needed to repeat it.
    data_tests:
      - one_row_per: {arguments: {columns: [run_id]}}
    columns:
      - {name: run_id, description: The key that each result row carries.}
      - {name: analysis, description: "The analysis, or `study:` and the study."}
      - {name: cohort, description: NULL where the run is about several.}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: name, description: "What the result is of: a score, a grouping, a model."}
      - {name: variant, description: "Empty by default; else the subset, partial score or other cut-off that was used."}
      - {name: status, description: "succeeded, skipped (the cohort could not take it) or failed."}
      - {name: is_current, description: Whether its rows are in the result views.}
      - {name: is_stale, description: "Whether its data, gene catalogue, code or upstream runs have changed since."}
      - {name: retired_because, description: Why a run that succeeded is no longer current.}
      - {name: message, description: "Its summary, or why it gave no result."}
      - {name: options, description: "Every option, defaults too."}
      - {name: seed, description: "The seed, where the analysis takes one."}
      - {name: versions, description: "Of Python, vesica and the numerical libraries."}
      - {name: input_checksums, description: The checksum of each thing that it read.}
      - {name: started_at, description: When it began.}
      - {name: seconds, description: How long it took.}
      - {name: run_by, description: The database user.}

  - name: leaderboard
    description: One row per cohort, endpoint, subset and signature, on the patients that all of its signatures score.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, endpoint, subset, signature, variant]}}
    columns:
      - {name: cohort, description: The cohort.}
      - {name: is_simulated, description: Whether the cohort is simulated.}
      - {name: endpoint, description: "os, dss, pfs, dfs or rfs."}
      - {name: subset, description: "The `--where` that the signatures share; empty for all patients."}
      - {name: signature, description: The signature or score.}
      - {name: variant, description: "Empty by default; else the subset, partial score or other cut-off that was used."}
      - {name: role, description: "training, overlapping, external or unknown."}
      - {name: signatures, description: How many are compared.}
      - {name: n, description: Patients.}
      - {name: events, description: Their events.}
      - {name: c_index, description: Harrell's C.}
      - {name: ci_low, description: Lower 95% limit.}
      - {name: ci_high, description: Upper 95% limit.}
      - {name: rank, description: "By C, among the external signatures, or else among the others."}
      - {name: best, description: The signature of rank 1 among those.}
      - {name: difference, description: "This C less the best one's, in the same patients."}
      - {name: difference_low, description: Lower 95% limit of the paired difference.}
      - {name: difference_high, description: Upper 95% limit of the paired difference.}
      - {name: p_value, description: "Of the paired difference, not corrected for picking the best."}
      - {name: run_id, description: "The run of `compare`."}

  - name: frozen_models
    description: One row per stored version of a signature or classifier. Published ones are files, and are not here.
    data_tests:
      - one_row_per: {arguments: {columns: [name, checksum]}}
    columns:
      - {name: name, description: "The name that `validate` takes."}
      - {name: kind, description: The kind of model.}
      - {name: title, description: "What it is, in a line."}
      - {name: checksum, description: Of its content.}
      - {name: is_current, description: Whether the name now means this version.}
      - {name: run_id, description: The run that built it; NULL for a user's file.}
      - {name: saved_at, description: When it was first stored.}

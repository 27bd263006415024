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

  - name: patient_scores
    description: >
      One row per patient, name and variant: the score and the group of that name, beside the
      patient's row of `patients`. Filter on `name` and `variant` before counting patients.
    data_tests:
      - one_row_per: {arguments: {columns: [cohort, patient, name, variant]}}
    columns:
      - {name: name, description: "The score or grouping. A signature is both."}
      - {name: variant, description: "Empty by default; else the subset, partial score or other cut-off that was used."}
      - {name: score, description: The score; NULL where the name is only a grouping.}
      - {name: label, description: The patient's group; NULL where the name is only a score.}
      - {name: confidence, description: "How sure the call of the group is, where the method says."}
      - {name: cohort, description: The cohort.}
      - {name: patient, description: "The patient, within the cohort."}
      - {name: sample, description: The sample that stands for the patient.}
      - {name: is_simulated, description: Whether the cohort is simulated.}
      - {name: age, description: Age in years.}
      - {name: sex, description: female or male.}
      - {name: stage, description: "0, I, II, III or IV."}
      - {name: t_stage, description: "T0, Ta, Tis, T1, T2, T3 or T4."}
      - {name: n_stage, description: "N0 to N3, or N+ where only a positive node is known."}
      - {name: m_stage, description: M0 or M1.}
      - {name: grade, description: "low, intermediate or high."}
      - {name: setting, description: "nmibc, mibc or metastatic."}
      - {name: response, description: "Best response: CR, PR, SD or PD."}
      - {name: bcg, description: Whether treated with BCG.}
      - {name: chemotherapy, description: Whether treated with chemotherapy.}
      - {name: immunotherapy, description: Whether treated with a checkpoint inhibitor.}
      - {name: os_days, description: Days of overall survival.}
      - {name: os_event, description: Whether overall survival ended in the event.}
      - {name: dss_days, description: Days of disease-specific survival.}
      - {name: dss_event, description: Whether disease-specific survival ended in the event.}
      - {name: pfs_days, description: Days of progression-free survival.}
      - {name: pfs_event, description: Whether progression-free survival ended in the event.}
      - {name: dfs_days, description: Days of disease-free survival.}
      - {name: dfs_event, description: Whether disease-free survival ended in the event.}
      - {name: rfs_days, description: Days of recurrence-free survival.}
      - {name: rfs_event, description: Whether recurrence-free survival ended in the event.}

models:
  - name: signature_weights
    description: One row per term of each current linear or pair signature, published or stored.
    data_tests:
      - one_row_per: {arguments: {columns: [signature, position]}}
    columns: &weights
      - {name: signature, description: The signature.}
      - {name: kind, description: linear or pairs.}
      - {name: transform, description: "none; training-z, by `mean` and `sd`; or cohort-z, within the scored cohort."}
      - {name: unit, description: Of the expression that it was built on; NULL where that is not stated.}
      - {name: position, description: "The term's place in the signature, from 0."}
      - {name: gene, description: "The gene, as the signature names it."}
      - {name: other_gene, description: "In a pair: the term is 1 where `gene` is strictly above this one, and else 0."}
      - {name: weight, description: What the term is multiplied by.}
      - {name: mean, description: "The gene's mean in the training patients, for training-z."}
      - {name: sd, description: "The gene's standard deviation in the training patients, for training-z."}

  - name: published_weights
    description: One row per term of each signature that comes with vesica or with a plugin.
    data_tests:
      - one_row_per: {arguments: {columns: [signature, position]}}
    columns: *weights

  - name: signature_scores
    description: >
      One row per patient and linear or pair signature, computed when it is read. There is no row
      where a gene has no value, or the signature refuses the cohort's unit.
    columns:
      - {name: cohort, description: The cohort.}
      - {name: sample, description: The sample that stands for the patient.}
      - {name: signature, description: The signature.}
      - {name: value, description: "The score, as `vesica run score` gives it."}

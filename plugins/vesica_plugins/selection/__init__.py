"""What the steps that build a signature share: each filters a list of genes or pairs."""

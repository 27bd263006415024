"""Files as a lab keeps them, and what the load says of them."""


def test_the_account_shows_which_clinical_fields_were_taken(load):
    table = "id,time,event,age,Tiefe\nS1,5,1,60,pT2a\nS2,6,0,,pT3\n"
    account = load(table, None, "--dry-run").stdout
    assert "with their patients: age 1\n" in account
    assert "no stage to adjust a verdict for" in account
    named = load(table, None, "--dry-run", "--column", "stage=Tiefe").stdout
    assert "age 1, t_stage 2, setting 2\n" in named
    assert "to adjust" not in named

"""`vesica doctor`"""

import typer

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Say what is wrong, and what to do about it."""
    from vesica.doctor import examine

    findings = list(examine())
    for state, topic, message in findings:
        print(f"{state:8} {topic:9} {message}")
    if any(finding.state == "problem" for finding in findings):
        raise typer.Exit(1)

"""Sets Superset up with the dashboard, and serves it. Run it with Superset's own Python."""

import argparse
import os
import secrets
import sys
from pathlib import Path

import bundle

HERE = Path(__file__).absolute().parent
NEEDED = {
    "SUPERSET_HOME": "a folder for Superset's own data",
    "SUPERSET_ADMIN_PASSWORD": "a password for Superset's user `admin`",
    "VESICA_READ_ONLY_URL": "what `vesica db url --read-only` prints",
}


def prepare_home(home: Path) -> None:
    os.umask(0o077)
    home.mkdir(parents=True, exist_ok=True)
    if not (key := home / "secret_key").exists():
        key.write_text(secrets.token_urlsafe(48))
    os.environ["SUPERSET_HOME"] = str(home.absolute())
    os.environ["SUPERSET_CONFIG_PATH"] = str(HERE / "superset_config.py")


def set_up(password: str, database_url: str) -> None:
    """Superset's `db upgrade`, `init` and `create-admin`, with no password in a command line."""
    import flask_migrate
    from superset.app import create_app
    from superset.extensions import appbuilder, db, security_manager
    from superset.utils.core import override_user

    with create_app().app_context():
        flask_migrate.upgrade()
        appbuilder.add_permissions(update_perms=True)
        security_manager.sync_role_definitions()
        if admin := security_manager.find_user("admin"):
            security_manager.reset_password(admin.id, password)
        else:
            role = security_manager.find_role("Admin")
            admin = security_manager.add_user(
                "admin", "vesica", "admin", "admin@localhost", role, password
            )
        with override_user(admin):
            add_dashboard(database_url)
        db.session.commit()


def add_dashboard(database_url: str) -> None:
    """One that is there keeps its edits, and takes the warehouse's present address."""
    from superset.commands.importers.v1.assets import ImportAssetsCommand
    from superset.extensions import db
    from superset.models.core import Database
    from superset.models.dashboard import Dashboard

    if not db.session.query(Dashboard).filter_by(slug=bundle.SLUG).count():
        ImportAssetsCommand(bundle.files(database_url)).run()
    warehouse = bundle.identifier("databases", bundle.SLUG)
    database = db.session.query(Database).filter_by(uuid=warehouse).one()
    database.set_sqlalchemy_uri(database_url)
    for dataset in database.tables:
        if not dataset.columns:
            dataset.fetch_metadata()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bind", default="127.0.0.1:8088")
    address = parser.parse_args().bind
    for name, meaning in NEEDED.items():
        if not os.environ.get(name):
            sys.exit(f"Set {name} to {meaning}.")
    prepare_home(Path(os.environ["SUPERSET_HOME"]))
    set_up(os.environ.pop("SUPERSET_ADMIN_PASSWORD"), os.environ.pop("VESICA_READ_ONLY_URL"))
    print(f"Serving http://{address}/superset/dashboard/{bundle.SLUG}/", flush=True)
    options = [f"--bind={address}", "--threads=8", "--timeout=120", "--no-control-socket"]
    os.execl(
        sys.executable, sys.executable, "-m", "gunicorn", *options, "superset.app:create_app()"
    )


if __name__ == "__main__":
    main()

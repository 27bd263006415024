"""Who may do what: the owner, writers who load and run, and analysts who read.

It needs no superuser, only an owner who may create roles. Roles belong to the whole server, so the
two groups and the BI login carry the database's name.
"""

import re
import secrets
from typing import Literal, get_args
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql

from vesica.db.connection import OWN_SCHEMA_FIRST, Connection, scalar, writing
from vesica.errors import VesicaError

Role = Literal["analyst", "writer"]

SCHEMAS = ("core", "staging", "marts", "history", "results")
# Only the owner can read it, and backups leave it out.
PRIVATE = "vesica_private"

_GRANTS = """
grant usage on schema {all} to {analyst};
grant select on all tables in schema {all} to {analyst};
alter default privileges in schema {all} grant select on tables to {analyst};
grant insert, update, delete on all tables in schema core, history to {writer};
alter default privileges in schema core, history grant insert, update, delete on tables to {writer};
revoke insert, update, delete on core.alembic_version from {writer};
grant execute on function core.refresh_statistics to {writer};
grant connect, temporary on database {database} to {analyst}
"""
# An array type goes with its element, and a column's sequence with its table.
_HAND_OVER = """
select format('alter %%s %%s owner to %%I', kind, object, %(name)s::text) from (
    select 'schema', oid::regnamespace::text, oid, nspowner from pg_namespace
    union all
    select 'table', oid::regclass::text, relnamespace, relowner from pg_class
    where relkind in ('r', 'p', 'v', 'm') or relkind = 'S' and oid not in (
        select objid from pg_depend where classid = 'pg_class'::regclass and deptype in ('a', 'i'))
    union all
    select 'routine', oid::regprocedure::text, pronamespace, proowner from pg_proc
    union all
    select 'type', oid::regtype::text, typnamespace, typowner from pg_type
    where typtype in ('d', 'e', 'r') or typrelid in (select oid from pg_class where relkind = 'c')
) as objects (kind, object, namespace, owner)
where namespace = to_regnamespace(%(name)s) and pg_get_userbyid(owner) = current_user
    and (select pg_get_userbyid(nspowner) from pg_namespace where oid = namespace) = current_user
"""


def group(db: Connection, role: str) -> str:
    return f"{db.info.dbname[:50]}_{role}"


def _groups(db: Connection) -> list[str]:
    return [group(db, role) for role in get_args(Role)]


def is_owner(db: Connection) -> bool:
    """True also of an empty database, where whoever sets it up becomes the owner."""
    query = "select pg_has_role(nspowner, 'usage') from pg_namespace where nspname = 'core'"
    return scalar(db, query) is not False


def check_owner(db: Connection, doing: str) -> None:
    if not is_owner(db):
        raise VesicaError(f"Only the warehouse's owner can {doing}, and you are {db.info.user}.")


def add_user(db: Connection, name: str, role: Role) -> str:
    """The user's address, with a new password. An existing user keeps their schema."""
    taken = (*SCHEMAS, PRIVATE, "public", "information_schema", *_groups(db), group(db, "bi"))
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name) or name in taken:
        raise VesicaError(
            f"{name!r} cannot name a user: use lower-case letters, digits and underscores, and not"
            " the name of one of vesica's own schemas or roles."
        )
    password = secrets.token_urlsafe(24)
    with writing(db):
        _make_login(db, name, role, password)
        user = sql.Identifier(name)
        # So that the owner's backups can read the user's tables.
        db.execute(sql.SQL("grant {} to current_user").format(user))
        db.execute(sql.SQL("create schema if not exists {}").format(user))
        _hand_over(db, name)
    return address(db, name, password)


def remove_user(db: Connection, name: str) -> None:
    """Their tables and views stay, and work. A role that vesica did not make keeps its login."""
    check_owner(db, "manage users")
    if name not in dict(users(db)):
        raise VesicaError(f"There is no user {name!r}: see `vesica db users`.")
    user, (analysts, writers) = sql.Identifier(name), map(sql.Identifier, _groups(db))
    is_ours = _is_ours(db, name)
    keeps_views = is_ours and _acts_for(db, name)
    with writing(db):
        db.execute(sql.SQL("revoke {}, {} from {}").format(analysts, writers, user))
        if is_ours:
            db.execute(sql.SQL("alter role {} nologin password null").format(user))
        if keeps_views:  # a view reads with the rights of its owner
            db.execute(sql.SQL("grant {} to {}").format(analysts, user))
    if keeps_views:
        query = "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = %s"
        db.execute(query, [name])


def users(db: Connection) -> list[tuple[str, str]]:
    query = """select members.rolname, max(case when groups.rolname = %(writer)s
            then 'writer' else 'analyst' end)
        from pg_auth_members
        join pg_roles as groups on groups.oid = roleid
        join pg_roles as members on members.oid = member
        where groups.rolname in (%(analyst)s, %(writer)s) and members.rolcanlogin
            and members.oid <> (select nspowner from pg_namespace where nspname = 'core')
        group by 1 order by 1"""
    return db.execute(query, {role: group(db, role) for role in get_args(Role)}).fetchall()


def read_only_address(db: Connection) -> str:
    """One login for BI tools, the same each time. It can write nowhere."""
    name = group(db, "bi")
    check_owner(db, "give out the read-only address")
    with writing(db):
        db.execute(f"create schema if not exists {PRIVATE}")
        db.execute(f"create table if not exists {PRIVATE}.bi_login (password text not null)")
        password: str | None = scalar(db, f"select password from {PRIVATE}.bi_login")
        if password is None or name not in dict(users(db)):
            password = secrets.token_urlsafe(24)
            db.execute(f"delete from {PRIVATE}.bi_login")
            # A server that logs statements logs their parameters too, but not what is copied.
            with db.cursor().copy(f"copy {PRIVATE}.bi_login from stdin") as copy:
                copy.write_row([password])
            _make_login(db, name, "analyst", password)
    return address(db, name, password)


def grant_again(db: Connection) -> None:
    """A restore brings no rights with it, and a migration may bring new things to have them on."""
    if _exists(db, group(db, "analyst")):
        with writing(db):
            _make_groups(db)
            for name, _ in users(db):
                if _acts_for(db, name):
                    _hand_over(db, name)


def lack_rights(db: Connection) -> bool:
    """Whether there are analysts, and something of the warehouse is closed to them."""
    query = """select bool_or(not has_table_privilege(pg_roles.oid, pg_class.oid, 'select'))
        from pg_roles, pg_class
        where rolname = %s and relkind in ('r', 'v') and relnamespace = any(%s::regnamespace[])"""
    return bool(scalar(db, query, [group(db, "analyst"), list(SCHEMAS)]))


def address(db: Connection, user: str, password: str) -> str:
    info = db.info
    kept = {key: value for key, value in info.get_parameters().items() if key == "sslmode"}
    host = f"[{info.host}]" if ":" in info.host else quote(info.host, safe="")
    query = f"?{urlencode(kept)}" if kept else ""
    return f"postgresql://{quote(user)}:{password}@{host}:{info.port}/{quote(info.dbname)}{query}"


def _exists(db: Connection, role: str) -> bool:
    return bool(scalar(db, "select count(*) from pg_roles where rolname = %s", [role]))


def _acts_for(db: Connection, role: str) -> bool:
    return bool(scalar(db, "select pg_has_role(%s, 'usage')", [role]))


def _mark(db: Connection) -> str:
    return f"A user of the vesica warehouse {db.info.dbname}."


def _is_ours(db: Connection, role: str) -> bool:
    """vesica changes the logins that it made, and nobody else's on the server."""
    query = "select shobj_description(oid, 'pg_authid') from pg_roles where rolname = %s"
    return bool(scalar(db, query, [role]) == _mark(db))


def _make_groups(db: Connection) -> None:
    names = {role: sql.Identifier(group(db, role)) for role in get_args(Role)}
    if not _exists(db, group(db, "analyst")):
        db.execute(sql.SQL("create role {analyst}").format(**names))
        db.execute(sql.SQL("create role {writer} in role {analyst}").format(**names))
    schemas, database = sql.SQL(", ".join(SCHEMAS)), sql.Identifier(db.info.dbname)
    db.execute(sql.SQL(_GRANTS).format(all=schemas, database=database, **names))


def _make_login(db: Connection, name: str, role: Role, password: str) -> None:
    check_owner(db, "manage users")
    user, database = sql.Identifier(name), sql.Identifier(db.info.dbname)
    if _exists(db, name) and not _is_ours(db, name):
        raise VesicaError(
            f"The server already has a role {name!r}: choose another name, or grant it"
            f" {group(db, role)} yourself."
        )
    # Hashed here, so that the password is in no statement and no server log.
    hashed = db.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
    statements = """{create} comment on role {user} is {mark};
        alter role {user} login password {hashed};
        alter role {user} in database {database} set search_path = {path};
        revoke {writer} from {user}; grant {group} to {user}"""
    try:
        _make_groups(db)
        db.execute(
            sql.SQL(statements).format(
                create=sql.SQL("" if _exists(db, name) else "create role {};").format(user),
                user=user,
                mark=_mark(db),
                hashed=hashed,
                database=database,
                path=sql.SQL(OWN_SCHEMA_FIRST),
                writer=sql.Identifier(group(db, "writer")),
                group=sql.Identifier(group(db, role)),
            )
        )
    except psycopg.errors.InsufficientPrivilege:
        raise VesicaError(
            f"{db.info.user} may not create roles: ask the server's administrator for"
            f" `ALTER ROLE {db.info.user} CREATEROLE`."
        ) from None


def _hand_over(db: Connection, name: str) -> None:
    """The schema of a user's name, with what is in it, becomes theirs."""
    for (statement,) in db.execute(_HAND_OVER, {"name": name}).fetchall():
        db.execute(statement)

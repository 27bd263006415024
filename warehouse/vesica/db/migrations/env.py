"""Alembic's entry. `vesica.db.migrate` hands it a connection that is inside a transaction."""

from alembic import context

from vesica.db.migrate import CONTEXT_OPTIONS

context.configure(connection=context.config.attributes["connection"], **CONTEXT_OPTIONS)
with context.begin_transaction():
    context.run_migrations()

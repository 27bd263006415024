"""PostgreSQL: the server, the tables, migrations and COPY."""

"""Copy published signatures for SQL"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "published_models",
        sa.Column("name", sa.Text(), nullable=False, comment="The file's name."),
        sa.Column("document", postgresql.JSON(), nullable=False, comment="Its content."),
        sa.PrimaryKeyConstraint("name", name=op.f("published_models_pk")),
        schema="core",
        comment="One row per signature that a plugin brings as a file: a copy, for SQL."
        " The file is what runs.",
    )

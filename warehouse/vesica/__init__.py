"""A warehouse of bladder-cancer cohorts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vesica.api.warehouse import Warehouse


def connect(url: str | None = None) -> "Warehouse":
    """The warehouse at this URL, or at VESICA_DATABASE_URL, or else the embedded one."""
    from vesica.api.warehouse import Warehouse

    return Warehouse(url)

"""Finding the files that a descriptor names: beside it, under --from, or by download."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from vesica_etl.descriptor import Download, Input
from vesica_etl.download import RemoteFile, UnavailableError, find, obtain
from vesica_etl.formats.files import sha256
from vesica_etl.geo_addresses import geo_download


@dataclass
class Locator:
    downloads: Mapping[str, Download]
    beside: Path  # the descriptor's folder
    folder: Path | None = None  # --from: with it, nothing is downloaded
    used: dict[str, Path] = field(default_factory=dict)

    def at_hand(self, name: str) -> Path | None:
        path = self.beside / Path(name).expanduser()
        if self.folder is None or Path(name).is_absolute():
            return path if path.exists() else None
        if (self.folder / name).exists():
            return self.folder / name
        return find(self._remote(name), self.folder) or (path if path.exists() else None)

    def can_download(self, name: str) -> bool:
        return self.folder is None and self._remote(name).url is not None

    def can_get(self, spec: Input) -> bool:
        return all(self.at_hand(name) or self.can_download(name) for name in spec.file)

    def get(self, name: str) -> Path:
        if name not in self.used:
            self.used[name] = self.at_hand(name) or self._fetch(name)
        return self.used[name]

    def checksums(self) -> dict[str, str]:
        """SHA-256 of every file that was asked for, and of those in every folder."""
        files = {path.name: path for path in self.used.values() if path.is_file()}
        for folder in filter(Path.is_dir, self.used.values()):
            inside = sorted(filter(Path.is_file, folder.rglob("*")))
            files |= {path.relative_to(folder).as_posix(): path for path in inside}
        return {name: sha256(path) for name, path in files.items()}

    def _fetch(self, name: str) -> Path:
        is_published = name in self.downloads or geo_download(name)
        if not is_published and (self.folder is None or Path(name).is_absolute()):
            raise UnavailableError(f"There is no file {self.beside / name}; check the path.")
        return obtain(self._remote(name), self.folder)

    def _remote(self, name: str) -> RemoteFile:
        source = self.downloads.get(name) or geo_download(name) or Download()
        if source.member and source.url:
            name = source.url[0].rsplit("/", 1)[-1]
        return RemoteFile(
            name,
            url=source.url[-1] if source.url else None,
            preferred=tuple(source.url[:-1]),
            checksum=source.checksum,
            member=source.member,
            also=tuple(source.also),
            how=source.instructions,
        )

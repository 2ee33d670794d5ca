"""Files that a user sends for jobs to read. An upload is a folder, named after all it holds."""

import hashlib
import json
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, StrictBool, StrictInt, model_validator

from hepherd.domain.errors import HepherdError
from hepherd.domain.fields import MAX_COUNT, Section

SHA256_PATTERN = "^[0-9a-f]{64}$"
MAX_MANIFEST_BYTES = 4_000_000
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 2000
_MAX_DEPTH = 64
_MAX_FOLDERS = 10_000  # bounds the work of reading a manifest; the service allows fewer


class TooLargeError(HepherdError):
    """An upload is past one of the limits: HTTP 413."""


def checked_path(path: str) -> str:
    names = path.split("/")
    if any(name in ("", ".", "..") for name in names) or not path.isprintable():
        raise ValueError("expected a relative path of printable text, with no '.' or '..' in it")
    longest = max(len(name.encode()) for name in names)
    if longest > _MAX_NAME_BYTES or len(path.encode()) > _MAX_PATH_BYTES or len(names) > _MAX_DEPTH:
        raise ValueError("expected a shorter path")
    return path


_Path = Annotated[str, AfterValidator(checked_path)]


class UploadFile(Section):
    path: _Path = Field(description="Relative to the upload's folder.")
    sha256: str = Field(pattern=SHA256_PATTERN)
    bytes: StrictInt = Field(ge=0, le=MAX_COUNT)
    executable: StrictBool = False


class Manifest(Section):
    files: list[UploadFile] = Field(default_factory=list)
    folders: list[_Path] = Field(default_factory=list, description="Those that hold no file.")

    @model_validator(mode="after")
    def _check_paths(self) -> Self:
        taken = set(self.all_folders())
        for file in self.files:
            if file.path in taken:
                raise ValueError(f"'{file.path}' is named twice, or as both a file and a folder.")
            taken.add(file.path)
        return self

    def all_folders(self) -> list[str]:
        """Each comes after its parent."""
        found: set[str] = set()
        for path in [*self.folders, *(file.path.rpartition("/")[0] for file in self.files)]:
            while path and path not in found:
                found.add(path)
                path = path.rpartition("/")[0]
            if len(found) > _MAX_FOLDERS:
                raise TooLargeError("too_many_files", "the upload has far too many folders.")
        return sorted(found)

    def digest(self) -> str:
        files = sorted((f.path, f.sha256, f.bytes, f.executable) for f in self.files)
        return hashlib.sha256(json.dumps([files, self.all_folders()]).encode()).hexdigest()


class Upload(BaseModel):
    folder: str = Field(description="Its absolute path, for its owner's jobs to name.")
    missing: list[str] = Field(
        description="Paths whose content must be sent first. The folder exists if there are none."
    )


class UploadedFile(BaseModel):
    path: str = Field(description="Its absolute path, for its owner's jobs to name.")
    folder: str
    sha256: str
    bytes: int


class UploadLimits(BaseModel):
    upload_bytes: int = Field(description="The most that one upload's files may hold.")
    upload_files: int = Field(description="The most files and folders in one upload.")
    total_bytes: int = Field(description="The most that all of one user's uploads may take.")


class UploadSpace(BaseModel):
    folder: str = Field(description="Where the caller's uploads are.")
    used_bytes: int
    limits: UploadLimits
    data_roots: list[str] = Field(description="What lies in these need not be sent.")

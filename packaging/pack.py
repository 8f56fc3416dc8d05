"""Packs a staged release as an archive, a Python wheel and an npm package.

Usage: python3 packaging/pack.py FOLDER VERSION TARGET. The three are left beside the folder.
Neither package has code of its own: its installer puts the binary itself on the PATH.
"""

import base64
import hashlib
import io
import json
import re
import shutil
import stat
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

SUMMARY = "Opens, searches and reviews your coding agents' sessions, of any length, at once."
# What Rust calls a processor, and what npm and a macOS wheel call it.
NPM_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
MACOS_TAGS = {"x86_64": "macosx_10_12_x86_64", "aarch64": "macosx_11_0_arm64"}
WINDOWS_TAGS = {"x86_64": "win_amd64", "aarch64": "win_arm64"}


@dataclass
class Release:
    folder: Path
    version: str
    target: str

    @property
    def system(self) -> str:
        """As npm calls it."""
        if "windows" in self.target:
            return "win32"
        return "darwin" if "darwin" in self.target else "linux"

    @property
    def processor(self) -> str:
        return self.target.split("-")[0]

    @property
    def binary(self) -> Path:
        return self.folder / ("ringside.exe" if self.system == "win32" else "ringside")

    def licences(self) -> dict[str, bytes]:
        fonts = sorted((self.folder / "assets/fonts/licences").iterdir())
        paths = [self.folder / "LICENSE", self.folder / "THIRD-PARTY.txt", *fonts]
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}


def wheel_platform(release: Release) -> str:
    if release.system == "darwin":
        return MACOS_TAGS[release.processor]
    if release.system == "win32":
        return WINDOWS_TAGS[release.processor]
    # The tag promises a C library, so it is read from the versions that the binary asks for.
    asked = re.findall(rb"\0GLIBC_2\.(\d+)", release.binary.read_bytes())
    return f"manylinux_2_{max(map(int, asked))}_{release.processor}"


def pack_wheel(release: Release) -> Path:
    name, tag = f"ringside-{release.version}", f"py3-none-{wheel_platform(release)}"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: ringside",
        f"Version: {release.version}",
        f"Summary: {SUMMARY}",
        "License-Expression: MIT",
        *(f"License-File: {path}" for path in release.licences()),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: ringside", "Root-Is-Purelib: false", f"Tag: {tag}"]
    script, info = f"{name}.data/scripts/{release.binary.name}", f"{name}.dist-info"
    files = {
        script: release.binary.read_bytes(),
        **{f"{info}/licenses/{path}": text for path, text in release.licences().items()},
        f"{info}/METADATA": lines(metadata),
        f"{info}/WHEEL": lines(wheel),
    }
    record = [f"{path},sha256={digest(data)},{len(data)}" for path, data in files.items()]
    files[f"{info}/RECORD"] = lines([*record, f"{info}/RECORD,,"])

    packed = release.folder.with_name(f"{name}-{tag}.whl")
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (stat.S_IFREG | (0o755 if path == script else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed


def pack_npm(release: Release) -> Path:
    processor, script = NPM_PROCESSORS[release.processor], f"bin/{release.binary.name}"
    name = f"ringside-{release.system}-{processor}"
    manifest = {
        "name": name,
        "version": release.version,
        "description": SUMMARY,
        "license": "MIT",
        "bin": {"ringside": script},
        "os": [release.system],
        "cpu": [processor],
    }
    files = {
        "package.json": lines([json.dumps(manifest, indent=2)]),
        script: release.binary.read_bytes(),
        **release.licences(),
    }
    packed = release.folder.with_name(f"{name}-{release.version}.tgz")
    with tarfile.open(packed, "w:gz", compresslevel=6) as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size, entry.mode = len(data), 0o755 if path == script else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return packed


def pack_archive(release: Release) -> Path:
    kind, folder = "zip" if release.system == "win32" else "gztar", release.folder
    return Path(shutil.make_archive(str(folder), kind, folder.parent, folder.name))


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    staged = Release(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
    for pack in (pack_archive, pack_wheel, pack_npm):
        print(pack(staged))

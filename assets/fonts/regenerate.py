"""Rebuilds every font file in this folder from npm and Debian packages.

Needs npm, apt-get, dpkg-deb and `pip install fonttools brotli`.
Usage: python3 regenerate.py SCRATCH_FOLDER
"""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from unicodedata import east_asian_width

from fontTools import subset
from fontTools.ttLib import TTFont

HERE = Path(__file__).resolve().parent
NPM = {"inter-ui": "4.1.1", "katex": "0.16.22", "twemoji-colr-font": "15.0.3"}
DEBIAN = ["fonts-jetbrains-mono", "fonts-noto-core", "fonts-noto-cjk"]

INTER = "inter-ui/package/web/Inter-{}.woff2"
MONO = "debian/usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-Regular.ttf"
NOTO = "debian/usr/share/fonts/truetype/noto/NotoSans{}-Regular.ttf"
CJK = "debian/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"
EMOJI = "twemoji-colr-font/package/twemoji.woff2"
JAPANESE, KOREAN, CHINESE = 0, 1, 2  # Faces of the CJK collection.
LICENCES = {
    "Inter": "inter-ui/package/LICENSE.txt",
    "JetBrainsMono": "debian/usr/share/doc/fonts-jetbrains-mono/copyright",
    "KaTeX": "katex/package/LICENSE",
    "Noto": "debian/usr/share/doc/fonts-noto-core/copyright",
    "NotoCJK": "debian/usr/share/doc/fonts-noto-cjk/copyright",
    "Twemoji": "twemoji-colr-font/package/LICENSE",
}

# No ligatures or contextual forms: `->` in a transcript must look like what was typed.
PLAIN_FEATURES = ["kern", "mark", "mkmk", "ccmp"]
COVERAGE_VERSION = 1
COVERED_CODE_POINTS = 0x20000
HAS_JAPANESE_FORM = 0x80
SLICE_CHARACTERS = 1500


def spans(text: str) -> set[int]:
    """The code points of hexadecimal ranges such as `20-7e a0`."""
    bounds = (part.split("-") for part in text.split())
    return {c for b in bounds for c in range(int(b[0], 16), int(b[-1], 16) + 1)}


def national_set(codec: str, first: int, last: int) -> set[int]:
    """Part of a two-byte national standard. These list their common characters first."""
    codes = (code.to_bytes(2, "big") for code in range(first, last + 1))
    texts = (code.decode(codec, "ignore") for code in codes)
    return {ord(text) for text in texts if len(text) == 1 and ord(text) > 0x2E7F}


LATIN = spans("20-7e a0-ff 131 152-153 2010-2027 2030-203a 20ac 2122 2190-2195 21d2 2212")
LATIN |= spans("2248 2260 2264-2265 2713 2717")
TERMINAL = spans("2500-259f 25a0-25a1 25b2 25b6 25bc 25c0 25c6 25cb 25cf 276f fffd")
HAN = spans("3400-4dbf 4e00-9fff f900-faff")
JOINERS = spans("200c-200d 25cc")


class Builder:
    """Cuts fonts, and records which lazy file is the first to hold each character."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.files: list[str] = []
        self.coverage = bytearray(COVERED_CODE_POINTS)

    def characters(self, source: str, face: int = 0) -> set[int]:
        """What a source font can draw, private use aside."""
        mapped = TTFont(self.scratch / source, fontNumber=face, lazy=True).getBestCmap()
        return {c for c in mapped if c < COVERED_CODE_POINTS and not 0xE000 <= c < 0xF900}

    def cut(self, source: str, target: str, keep: Iterable[int], face: int = 0) -> None:
        """Writes the part of a font that draws `keep`."""
        options = subset.Options(hinting=False, desubroutinize=True, notdef_outline=True)
        if source == MONO or source == CJK or "Inter" in source:
            options.layout_features = PLAIN_FEATURES
        font = TTFont(self.scratch / source, fontNumber=face, recalcTimestamp=False)
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=keep)
        subsetter.subset(font)
        font.flavor = "woff2" if target.endswith(".woff2") else None
        font.save(HERE / target)

    def lazy(self, name: str, source: str, keep: set[int], face: int = 0) -> None:
        """Writes a lazy file and gives it the characters that no earlier file took."""
        self.cut(source, f"lazy/{name}.woff2", keep, face)
        self.claim(name, keep & self.characters(source, face))

    def claim(self, name: str, characters: set[int]) -> None:
        """Lists a lazy file. Files are numbered from one, since zero means none."""
        self.files.append(f"{name}.woff2")
        for character in self.unclaimed(characters):
            self.coverage[character] = len(self.files)

    def unclaimed(self, characters: set[int]) -> set[int]:
        """Those that no file holds yet."""
        return {c for c in characters if not self.coverage[c]}

    def slices(self, name: str, wanted: set[int], face: int) -> None:
        """Spreads CJK characters evenly over files of a bounded size."""
        left = sorted(self.unclaimed(wanted & self.characters(CJK, face)))
        count = -(-len(left) // SLICE_CHARACTERS)
        for n in range(count):
            part = left[n * len(left) // count : (n + 1) * len(left) // count]
            self.lazy(f"{name}-{n}", CJK, set(part), face)


def download(scratch: Path) -> None:
    """Unpacks the source packages."""
    for name, version in NPM.items():
        subprocess.run(["npm", "pack", "--silent", f"{name}@{version}"], cwd=scratch, check=True)
        shutil.unpack_archive(scratch / f"{name}-{version}.tgz", scratch / name)
    subprocess.run(["apt-get", "download", *DEBIAN], cwd=scratch, check=True)
    for package in scratch.glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, scratch / "debian"], check=True)


def alphabets(builder: Builder) -> None:
    """The built-in fonts, and the rest of each as one lazy file."""
    styles = {"sans": "Regular", "sans-bold": "SemiBold", "sans-italic": "Italic"}
    sources = {name: INTER.format(style) for name, style in styles.items()} | {"mono": MONO}
    for name, source in sources.items():
        builder.cut(source, f"{name}.ttf", LATIN | TERMINAL if source == MONO else LATIN)
        builder.lazy(f"{name}-extended", source, builder.characters(source))


def scripts(builder: Builder) -> None:
    """Emoji, scripts with their own shaping rules, and symbols."""
    shutil.copy(builder.scratch / EMOJI, HERE / "lazy/emoji.woff2")
    emoji = builder.characters(EMOJI)
    # A narrow symbol is text unless it is marked as emoji, so the text fonts get it first.
    narrow = {c for c in emoji if c < 0x1F000 and east_asian_width(chr(c)) != "W"}
    builder.claim("emoji", emoji - narrow)
    emoji_file = len(builder.files)
    for script in ["Arabic", "Hebrew", "Devanagari", "Thai", "Symbols", "Symbols2", "Math"]:
        source = NOTO.format(script)
        builder.lazy(script.lower(), source, builder.characters(source) | JOINERS)
    for character in builder.unclaimed(narrow):
        builder.coverage[character] = emoji_file


def east_asian(builder: Builder) -> None:
    """Common characters go in the first slices, so most text needs few files."""
    kana = spans("2e80-2fdf 3000-312f 3190-33ff fe30-fe4f ff00-ffef")
    builder.lazy("kana", CJK, kana, CHINESE)
    japanese = national_set("euc_jp", 0xB0A1, 0xCFD3)
    builder.slices("han-simplified", national_set("gb2312", 0xB0A1, 0xD7F9), CHINESE)
    builder.slices("han-traditional", national_set("big5", 0xA440, 0xC67E), CHINESE)
    builder.slices("han-rare", HAN - spans("3400-4dbf"), CHINESE)
    builder.slices("hangul", national_set("euc_kr", 0xB0A1, 0xC8FE) | spans("3130-318f"), KOREAN)
    builder.slices("hangul-rare", spans("ac00-d7a3"), KOREAN)
    builder.lazy("han-japanese", CJK, japanese, JAPANESE)
    for character in japanese:
        builder.coverage[character] |= HAS_JAPANESE_FORM


def main() -> None:
    """Rebuilds the folder."""
    scratch = Path(sys.argv[1]).resolve()
    shutil.rmtree(HERE / "lazy", ignore_errors=True)
    for folder in (scratch, HERE / "lazy", HERE / "licences"):
        folder.mkdir(parents=True, exist_ok=True)
    download(scratch)
    for name, source in LICENCES.items():
        shutil.copy(scratch / source, HERE / f"licences/{name}.txt")

    builder = Builder(scratch)
    alphabets(builder)
    scripts(builder)
    east_asian(builder)
    for font in sorted((scratch / "katex/package/dist/fonts").glob("*.woff2")):
        name = font.stem.replace("KaTeX_", "tex-").lower()
        shutil.copy(font, HERE / f"lazy/{name}.woff2")
        builder.claim(name, set())

    (HERE / "lazy.txt").write_text("".join(f"{name}\n" for name in builder.files))
    (HERE / "coverage.bin").write_bytes(bytes([COVERAGE_VERSION]) + builder.coverage)


if __name__ == "__main__":
    main()

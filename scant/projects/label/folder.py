"""The folder in which a labeller finds the instructions, sheets and casts, and leaves the answers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scant.errors import FormatError, ScantError
from scant.projects.label.annotations import origin_name
from scant.projects.label.answers import AnswerLine
from scant.projects.label.casts import CastList
from scant.projects.label.sheets import Sheet, instructions
from scant.text.encodings import decode_plain
from scant.text.offsets import BOM
from scant.util.checksums import checksum
from scant.util.files import File, UnreadableError, composed, list_files
from scant.util.output import StrPath, replacing, write_folder

INSTRUCTIONS = "INSTRUCTIONS.md"
ANSWERS = "answers"
REFUSED = "refused"
LABELLER = "LABELLER"
"""Names the model whose answers a server has given."""

_HEADER = re.compile(r"#+ *(.+?)(?: \(sentences [0-9]+ to [0-9]+\))?")


def as_in_header(name: str) -> str:
    """The form in which the names of sheets are compared, since a file's name may have any."""
    return composed(" ".join(name.split()))


def header_in(line: str) -> str | None:
    """The name of the sheet that the following lines answer."""
    return as_in_header(found[1]) if (found := _HEADER.fullmatch(line)) else None


@dataclass(frozen=True)
class SheetFolder:
    path: Path
    is_hidden: bool = False
    """Then nobody else works in it, and each answer is in a file of its own."""

    @classmethod
    def hidden_in(cls, out: StrPath, llm: str, task: str, size: int) -> "SheetFolder":
        return cls(Path(out, ".sheets", f"{task}-{size}-{checksum(origin_name(llm))[:8]}"), is_hidden=True)

    def labeller(self, llm: str) -> str:
        """One model's answers are never credited to another."""
        earlier = _read(File.at(path)).strip() if (path := self.path / LABELLER).exists() else ""
        if llm and earlier and origin_name(llm) != origin_name(earlier):
            raise ScantError(f"{self.path} has answers by {earlier}; use a new folder of sheets for {llm}")
        return llm or earlier

    @cached_property
    def _sheet_names(self) -> set[str]:
        names = (name for name in list_files(self.path) if name.endswith(".sheet"))
        return {as_in_header(name.removesuffix(".sheet")) for name in names}

    def has_sheet(self, name: str) -> bool:
        return name in self._sheet_names

    def lay_out(self, sheets: Iterable[Sheet], task: str) -> None:
        """Answers fit only the sheets that they were given for, so no sheet that a person has is replaced."""
        files = [(f"{sheet.name}.sheet", str(sheet).encode()) for sheet in sheets]
        for name, content in [*files, (INSTRUCTIONS, instructions(task).encode())]:
            path = self.path / name
            is_stale = path.exists() and path.read_bytes().split() != content.split()
            if is_stale and self.is_hidden:
                self._answer_file(name.removesuffix(".sheet")).unlink(missing_ok=True)
                path.unlink()
            elif is_stale and (name != INSTRUCTIONS or _task_line(path.read_bytes()) != _task_line(content)):
                raise ScantError(
                    f"{path} is for another text, task or --sheet-size; use a new folder of sheets"
                )
        files.append((INSTRUCTIONS, instructions(task).encode()))
        write_folder(
            self.path, ((name, content) for name, content in files if not (self.path / name).exists())
        )
        (self.path / ANSWERS).mkdir(exist_ok=True)

    def answers(self) -> dict[str, list[AnswerLine]]:
        """The lines for each sheet, by its name. A file may answer several, each below a line `# NAME`."""
        lines: dict[str, list[AnswerLine]] = defaultdict(list)
        for name, file in list_files(self.path / ANSWERS).items():
            sheet = as_in_header(re.sub(r"(?i)\.(txt|md|answers?|sheet)$", "", name))
            for number, line in enumerate(map(str.strip, _read(file).splitlines()), 1):
                if header := header_in(line):
                    lines[sheet := header]
                elif line and not line.startswith("```"):
                    lines[sheet].append(AnswerLine(f"{file}:{number}", line))
        return dict(lines)

    def cast(self, book: str) -> CastList:
        path = self.path / f"{book}.cast"
        return CastList(_read(File.at(path)) if path.exists() else "")

    def save_cast(self, book: str, cast: CastList) -> None:
        _save(self.path / f"{book}.cast", str(cast))

    def save_answer(self, sheet: Sheet, answer: str, llm: str) -> None:
        _save(self.path / LABELLER, f"{llm}\n")
        path = self._answer_file(sheet.name)
        while path.exists():  # a person's, with answers to other sheets
            path = path.with_name(f"{path.stem}+.txt")
        _save(path, answer)
        (self.path / REFUSED / f"{sheet.name}.txt").unlink(missing_ok=True)

    def save_refused(self, sheet: Sheet, reply: str) -> Path:
        _save(path := self.path / REFUSED / f"{sheet.name}.txt", reply)
        return path

    def _answer_file(self, name: str) -> Path:
        """Never a hidden one, which would not be read again."""
        return self.path / ANSWERS / re.sub(r"(?<![^/])\.", "_.", f"{name}.txt")


def _save(path: Path, content: str) -> None:
    with replacing(path) as stream:
        stream.write(content.encode())


def _task_line(content: bytes) -> list[bytes]:
    return re.findall(rb"(?m)^## Answers for \w+", content)


def _read(file: File) -> str:
    try:
        return decode_plain(file.read()).removeprefix(BOM)
    except FormatError as error:
        raise UnreadableError(str(file), str(error)) from None

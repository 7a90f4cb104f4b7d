"""The folder in which a labeller finds the instructions, sheets and casts, and leaves the answers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from scant.errors import FormatError, ScantError
from scant.projects.label.answers import AnswerLine
from scant.projects.label.casts import CastList
from scant.projects.label.sheets import Sheet, instructions
from scant.text.encodings import decode_plain
from scant.text.offsets import BOM
from scant.util.files import File, UnreadableError, list_files
from scant.util.output import replacing, write_folder

INSTRUCTIONS = "INSTRUCTIONS.md"
ANSWERS = "answers"

_HEADER = re.compile(r"#+ *(.+?)(?: \(sentences [0-9]+ to [0-9]+\))?")


class SheetFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def lay_out(self, sheets: Iterable[Sheet], task: str) -> None:
        """Answers fit only the sheets that they were given for, so no sheet is ever replaced."""
        files = [(f"{sheet.name}.sheet", str(sheet).encode()) for sheet in sheets]
        for name, content in [*files, (INSTRUCTIONS, instructions(task).encode())]:
            path = self.path / name
            is_stale = path.exists() and path.read_bytes().split() != content.split()
            if is_stale and (name != INSTRUCTIONS or _task_line(path.read_bytes()) != _task_line(content)):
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
            sheet = re.sub(r"(?i)\.(txt|md|answers?|sheet)$", "", name)
            for number, line in enumerate(map(str.strip, _read(file).splitlines()), 1):
                if header := _HEADER.fullmatch(line):
                    lines[sheet := header[1]]
                elif line and not line.startswith("```"):
                    lines[sheet].append(AnswerLine(f"{file}:{number}", line))
        return dict(lines)

    def cast(self, book: str) -> CastList:
        path = self.path / f"{book}.cast"
        return CastList(_read(File.at(path)) if path.exists() else "")

    def save_cast(self, book: str, cast: CastList) -> None:
        if str(cast):
            with replacing(self.path / f"{book}.cast") as stream:
                stream.write(str(cast).encode())


def _task_line(content: bytes) -> list[bytes]:
    return re.findall(rb"(?m)^## Answers for \w+", content)


def _read(file: File) -> str:
    try:
        return decode_plain(file.read()).removeprefix(BOM)
    except FormatError as error:
        raise UnreadableError(str(file), str(error)) from None

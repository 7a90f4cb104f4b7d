"""Put sheets to a model, one by one. Each is a conversation of its own, of two turns at most."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scant.projects.label.answers import Answer, read_answer
from scant.projects.label.casts import CastList
from scant.projects.label.endpoint import Endpoint, EndpointError, ReplyError
from scant.projects.label.folder import SheetFolder
from scant.projects.label.replies import labels_in
from scant.projects.label.sheets import Sheet, instructions
from scant.schema import SDS
from scant.util.messages import counted, excerpt

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletionMessageParam

MOST_FAILURES = 3
"""Sheets in a row."""
_MOST_REASONS = 20
_SENTENCES_BEFORE = 5
_LONGEST_TALK = 1_000


class Chat:
    def __init__(self, endpoint: Endpoint, folder: SheetFolder, task: str) -> None:
        self.endpoint, self.folder, self.task = endpoint, folder, task
        self.instructions = instructions(task)
        self.faults: list[str] = []
        self._failures = 0
        self._has_stopped = False

    def announce(self, sheets: Sequence[Sheet]) -> None:
        words = sum(len(sheet.sentence(number).split()) for sheet in sheets for number in sheet.numbers)
        print(
            f"sending {counted(words, 'word')} of your texts on {counted(len(sheets), 'sheet')} to "
            f"{self.endpoint}; {counted(len(self.instructions.split()), 'word')} of guidelines go with each",
            file=sys.stderr,
            flush=True,
        )

    def answer(self, sheet: Sheet, cast: CastList, before: Answer | None) -> Answer | None:
        """A sound answer, which has been saved. `before` is for the text's last sheet, and may be empty."""
        if self._has_stopped:
            return None
        question = [_cast(cast), _story_so_far(before)] if self.task == "scenes" else []
        try:
            answer = self._ask(sheet, "\n\n".join(filter(None, [*question, str(sheet)])))
        except EndpointError as error:
            self._stop(str(error))
        except ReplyError as error:
            self.faults.append(f"{sheet.name}: {error}")
            self._failures += 1
            if self._failures == MOST_FAILURES:
                self._stop(f"{MOST_FAILURES} sheets in a row failed, so no more were sent")
        else:
            self._failures = 0
            return answer
        return None

    def _stop(self, cause: str) -> None:
        self.faults.append(cause)
        self._has_stopped = True

    def _ask(self, sheet: Sheet, question: str) -> Answer:
        messages: list[ChatCompletionMessageParam] = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": question},
        ]
        for _ in range(2):
            reply = self.endpoint.reply_to(messages)
            lines = labels_in(reply, sheet.name)
            answer = read_answer(sheet, lines, self.task)
            written = "".join(f"{line}\n" for line in (f"# {sheet.name}", *(one.content for one in lines)))
            if not answer.faults:
                self.folder.save_answer(sheet, written, self.endpoint.llm)
                return answer
            reasons = answer.faults if lines else [f"it holds no labels: '{excerpt(reply.strip(), 60)}'"]
            complaint = [
                "That answer cannot be used:",
                *reasons[:_MOST_REASONS],
                "Give it again, whole and corrected.",
            ]
            messages += [
                {
                    "role": "assistant",
                    "content": written if lines else reply[:_LONGEST_TALK].strip() or "...",
                },
                {"role": "user", "content": "\n".join(complaint)},
            ]
        more = f", and {counted(len(reasons) - 1, 'more fault')}" * (len(reasons) > 1)
        raise ReplyError(
            f"the model's answer was refused twice ({reasons[0]}{more}); "
            f"see {self.folder.save_refused(sheet, reply)}, and run this again or try a larger model"
        )


def _cast(cast: CastList) -> str:
    listed = str(cast)
    return (
        listed
        and f"The book's cast so far, each name with words that stood for it. Keep these names.\n{listed}"
    )


def _story_so_far(before: Answer | None) -> str:
    """Its sentences have no numbers, so that they cannot be labelled again."""
    if before is None:
        return ""
    sheet, text = before.sheet, before.sheet.layout.text
    ending = " ".join(map(sheet.sentence, sheet.numbers[-_SENTENCES_BEFORE:]))
    lines = [f"The sheet below goes on from one that is not to be labelled here. That one ended:\n{ending}"]
    if before.segments:
        lines.append(f"Its last segment was: {before.segments[-1].type}.")
    if scene := next((one for one in reversed(before.segments) if one.type == SDS), None):
        marked = "; ".join(f"{span.type}: {span.name(text)}" for span in scene.entities)
        lines.append(f"Its last SDS had {marked or 'nothing marked'}.")
        lines.append(
            "Give the first SDS below its link from that scene, or `continued` if it is that SDS still."
        )
    return "\n".join(lines)

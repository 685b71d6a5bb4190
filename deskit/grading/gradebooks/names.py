"""Comparing names, which lose their accents, capitals and punctuation on the way into a file's name."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple


class Identity(NamedTuple):
    """Who a download says that some work is from. `id` is the number that Canvas or Moodle put beside it."""

    name: str
    id: str = ""
    system: Literal["", "canvas", "moodle"] = ""


def words(text: str) -> list[str]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", bare)


@lru_cache(maxsize=10_000)
def letters(text: str) -> str:
    return "".join(words(text))


def is_same_name(first: str, second: str) -> bool:
    """Whether they have the same words in any order, or the same letters in the same order."""
    if not letters(first) or len(letters(first)) != len(letters(second)):
        return False
    return letters(first) == letters(second) or sorted(words(first)) == sorted(words(second))


def could_be_same_name(first: str, second: str) -> bool:
    """A looser test, to confirm a match that was made by number. One name may have more parts."""
    few, many = sorted((set(words(first)), set(words(second))), key=len)
    return bool(few) and (few <= many or sorted(letters(first)) == sorted(letters(second)))

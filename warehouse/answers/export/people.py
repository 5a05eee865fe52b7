"""Who is named in a warehouse, and the pseudonym of each."""

import html
import re
import secrets
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuda_triage.warehouse.answers.export.names import Name, NameFinder, as_name
from cuda_triage.warehouse.database import Connection, statement

# A name is taken for an ordinary word once this many topics that its bearers have no part in use it in lower case.
ORDINARY_FROM_TOPICS = 10
SHORTEST_BARE_NAME = 3

_NAMED_IN_MARKUP = re.compile(
    r'class="mention"[^<>]*>@(?P<mention>[^<>]{1,60})<'
    r'|data-username="(?P<quoted>[^"]{1,60})"(?:[^<>]*?data-display-name="(?P<display>[^"]{1,255})")?'
)
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))

CODE_AFTER_AT = frozenset(_WORDS["code_after_at"].split())


@dataclass(eq=False)
class Person:
    number: int = 0
    names: set[Name] = field(default_factory=set)
    topics: set[int] = field(default_factory=set)
    """Where they post, or are mentioned or quoted."""

    @property
    def pseudonym(self) -> str:
        return f"person{self.number:05}"


class People:
    """Numbers are drawn at random and kept nowhere, so they cannot be traced back, nor matched across exports."""

    def __init__(self, connection: Connection) -> None:
        self._by_id: defaultdict[int, Person] = defaultdict(Person)
        self._by_username: dict[str, Person] = {}
        self._read_authors(connection)
        self._read_mentions(connection)
        everyone = list(dict.fromkeys([*self._by_id.values(), *self._by_username.values()]))
        secrets.SystemRandom().shuffle(everyone)
        for number, person in enumerate(everyone, 1):
            person.number = number
        self.count = len(everyone)

        ordinary = _ordinary_names(connection, everyone)
        self.names_left_as_words = len({name for person in everyone for name in person.names} & ordinary)
        # Where two people share a name, a user name outranks a display name.
        bearers = {name: person for person in everyone for name in person.names}
        bearers |= {as_name(username): person for username, person in self._by_username.items()}
        self._finder = NameFinder(
            {
                name: person.pseudonym
                for name, person in bearers.items()
                if _is_telling(name) and name not in ordinary
            }
        )
        self._nearby: defaultdict[int | None, dict[str, str]] = defaultdict(dict)
        self._addressable: defaultdict[int | None, dict[str, str]] = defaultdict(dict)
        for person in everyone:
            words = {word: person.pseudonym for name in person.names for word in name if not word.isdigit()}
            telling = {w: p for w, p in words.items() if _is_telling((w,)) and (w,) not in ordinary}
            for topic_id in person.topics:
                self._addressable[topic_id] |= words
                self._nearby[topic_id] |= telling

    def new_id(self, user_id: int) -> int:
        """The system and bots, whose ids are negative, keep theirs."""
        return user_id if user_id < 0 else self._numbered(self._by_id[user_id]).number

    def pseudonym(self, username: str, user_id: int | None = None) -> str:
        if user_id is not None:
            return username if user_id < 0 else self._numbered(self._by_id[user_id]).pseudonym
        return self._numbered(self._by_username.setdefault(username.casefold(), Person())).pseudonym

    def knows(self, username: str) -> bool:
        return username.casefold() in self._by_username

    def addressed_as(self, word: str, topic_id: int | None) -> str | None:
        """The pseudonym of someone in the topic whose name holds this word, ordinary or not."""
        return self._addressable[topic_id].get(word.casefold())

    def replace_names(self, text: str, topic_id: int | None) -> str:
        """Whole names go everywhere; a first name or surname goes in the topics of its bearer."""
        return self._finder.replace(text, self._nearby[topic_id])

    def _numbered(self, person: Person) -> Person:
        if not person.number:
            self.count += 1
            person.number = self.count
        return person

    def _read_authors(self, connection: Connection) -> None:
        for user_id, username, display_name, topics in _rows(connection, statement(__file__, "authors")):
            if user_id is not None:
                person = self._by_id[user_id]
            else:
                person = self._by_username.get((username or display_name).casefold(), Person())
                self._by_username[(username or display_name).casefold()] = person
            if username:
                self._by_username[username.casefold()] = person
            person.names.update(as_name(name) for name in (username, display_name) if name)
            person.topics.update(topics or ())

    def _read_mentions(self, connection: Connection) -> None:
        for topic_id, cooked in _rows(connection, "select topic_id, cooked from posts"):
            for found in _NAMED_IN_MARKUP.finditer(cooked):
                username = html.unescape(found["mention"] or found["quoted"]).casefold()
                # The forum takes a decorator in unformatted code for a mention.
                if not self.knows(username) and found["mention"] and username.split(".")[0] in CODE_AFTER_AT:
                    continue
                person = self._by_username.setdefault(username, Person())
                person.names.update(as_name(name) for name in (username, found["display"]) if name)
                person.topics.add(topic_id)


def _is_telling(name: Name) -> bool:
    letters = "".join(name)
    shortest = SHORTEST_BARE_NAME if letters.isascii() else 2
    return len(letters) >= shortest and not letters.isdigit()


def _ordinary_names(connection: Connection, everyone: list[Person]) -> set[Name]:
    """Names such as `memory` or `Deep Learning`: replacing those wherever they stand would wreck the text."""
    bearers: defaultdict[Name, set[int]] = defaultdict(set)
    for person in everyone:
        for name in filter(None, person.names):
            for form in (name, *((word,) for word in name)):
                bearers[form] |= person.topics

    finder = NameFinder(dict.fromkeys(bearers, ""))
    used_by_strangers: defaultdict[Name, set[int]] = defaultdict(set)
    for topic_id, text in _rows(connection, "select topic_id, text from posts"):
        for name, spelling in finder.find(text):
            # In a path or an address, or after @, a name is still a name.
            if spelling.islower() and spelling[0] not in "/\\@" and topic_id not in bearers[name]:
                used_by_strangers[name].add(topic_id)
    ordinary = {
        name
        for name, topics in used_by_strangers.items()
        if len(topics) >= max(ORDINARY_FROM_TOPICS, len(bearers[name])) and "".join(name).isalpha()
    }

    own_words = [text for (text,) in _rows(connection, statement(__file__, "own_words"))]
    ordinary.update(name for text in own_words for name, _ in finder.find(text))
    return ordinary | {(word,) for words in _WORDS["ordinary"].values() for word in words.split()}


def _rows(connection: Connection, query: str) -> Iterator[tuple[Any, ...]]:
    cursor = connection.execute(query)
    while batch := cursor.fetchmany(2000):
        yield from batch

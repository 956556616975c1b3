"""What to call the records, from the author's words for one of them."""

import re
from dataclasses import dataclass

_ARTICLE = re.compile(r"(an?|one|each|the)\s+(single\s+)?", re.IGNORECASE)
_QUALIFIER = re.compile(r"\s*[,(:;.]|\s+(of|to|in|on|at|for|from|with|by|per|that|which|who|whose|where|when|and)\s")
_IRREGULAR = {"person": "people", "child": "children", "woman": "women", "man": "men", "series": "series"}
_FOREIGN_ARTICLES = {"ein", "eine", "un", "une", "una", "uno", "een", "um", "uma", "en", "ett"}
_MOST_WORDS = 3


@dataclass(frozen=True)
class Unit:
    one: str = "record"
    many: str = "records"

    @classmethod
    def of(cls, stated: str | None) -> "Unit":
        """The noun that heads the phrase, or "record" if it is not plain which that is.

        >>> [Unit.of(each).many for each in ("An order", "One answer to a question", "ICU stay", "A loan approved")]
        ['orders', 'answers', 'ICU stays', 'records']
        """
        phrase = (stated or "").strip()
        article = _ARTICLE.match(phrase)
        words = _QUALIFIER.split(phrase[article.end() if article else 0 :])[0].split()
        if not 0 < len(words) <= _MOST_WORDS or not re.fullmatch(r"[A-Za-z][A-Za-z-]+", noun := words[-1]):
            return cls()
        is_participle = re.search(r"[^e]ed$", noun) and len(words) > 1
        if is_participle or (len(words) > 1 and words[0].lower() in _FOREIGN_ARTICLES):
            return cls()
        if not article and words[0].istitle():
            words[0] = words[0].lower()
        if _is_plural(words[-1]):
            return cls(many=" ".join(words))
        return cls(" ".join(words), " ".join([*words[:-1], _plural(words[-1])]))

    def counted(self, number: int) -> str:
        return f"{number:,} {self.one if number == 1 else self.many}"


def _is_plural(noun: str) -> bool:
    return noun in _IRREGULAR.values() or bool(re.search(r"[^siu]s$", noun))


def _plural(noun: str) -> str:
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if noun.endswith("sis"):
        return f"{noun[:-2]}es"
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search(r"(s|x|z|ch|sh)$", noun) else f"{noun}s"

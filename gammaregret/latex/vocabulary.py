"""The words for statements, proofs and sections, as papers spell, shorten and translate them."""

import re
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_RESULTS = {
    "theorem": "theorems? thms? theo th[ée]or[èe]mes? teorem[ai]s? satz(es)? sätze stelling twierdzeni[ea] "
    r"теорем\w* θεώρημα 定理 정리",
    "lemma": r"lemm[ae]s? lemmata lemmi lemm? lemas? lematu? hilfssatz лем\w{1,5} λήμμα 引理 補題 보조정리",
    "proposition": r"propositions? props? proposi(ción|zione|ção|tie) stwierdzeni[ea] утверждени\w* "
    r"предложени\w* твердженн\w* πρόταση 命题 命題 명제",
    "corollary": "corollar(y|ies) coro? corol+a(ire|rio)s? korollar folgerung gevolg wniosek "
    r"следстви\w* наслідок πόρισμα 推论 系 따름정리",
    "claim": "claims? behauptung afirmación affermazione 断言 主張",
    "fact": "facts? факт",
    "conjecture": "conjectures? conj vermutung conjetura congettura 猜想 予想",
    "observation": "observations? beobachtung",
    "result": "results? propert(y|ies) propriété propiedad criterion assertion свойство 性质",
}
_ASIDES = {
    "definition": r"d[ée]finitions? def[in]? dfn defini(ción|zione|ção|tie|cja) определени\w* означення "
    "ορισμός 定义 定義 정의",
    "assumption": "assumptions? ass?um asm hypoth[eè]s(is|es?) conditions? axiom[ae]?s? annahme "
    r"voraussetzung hipótes(e|is) supuesto ipotesi aanname założenie предположени\w* допущение условие "
    "аксиома 假设 仮定 公理 가정",
    "remark": "remarks? rema? rmk notes? notations? remarque bemerkung anmerkung observa(ción|ção) nota "
    r"osservazione opmerking uwaga замечани\w* примечание обозначени\w* зауваження παρατήρηση 注 注记 注意",
    "example": r"examples? exmp exemples? beispiel ejemplo esempio exemplo voorbeeld przykład пример\w{0,2} "
    "приклад παράδειγμα 例 例子 예제",
    "exercise": "exercises? problems? questions? solution case exercice problème aufgabe übung lösung "
    "ejercicio esercizio problema zadanie упражнение задача решение вопрос 习题 练习 问题 問題",
}
# The starts of more words for what asserts nothing. No class is taken to declare these.
_ASSERTS_NOTHING = re.compile(
    r"\b(def|rem|ass?um|ass$|ex$|eg$|exam|exem|exer|nota|convention|setting|setup|model|protocol|procedure"
    r"|algorit|алгоритм|算法|construction|answer|step|comment|discussion|intuition|acknowledg)"
)
_FAMILIES = {name: re.compile("|".join(words.split())) for name, words in (_RESULTS | _ASIDES).items()}
_ACCENT = re.compile(r"""\\[`'^~"](?:\{[A-Za-z]\}|[A-Za-z])|\\[cH]\{[a-z]\}""")
_letter = lru_cache(LatexNodes2Text().latex_to_text)

PROOF = (
    r"(?i:proofs?(?![- ]of[- ]concept)|beweise?|preuves?|d(?:é|\\'\{?e\}?)monstration|demostraci\w+"
    r"|dimostrazione|demonstração|prova|bewijs|dowód|доказательств[оа]|доведення|απόδειξη|证明|証明|증명)"
)
SECTION = re.compile(
    r"(?i)(sub)*sec(tions?)?|app(endix|endices|x)?|chap(ters?|itre)?|annexe|anhang|abschnitt|kapitel"
    r"|приложени\w"
)


def with_accents(text: str) -> str:
    r"""`Th\'eor\`{e}me` as "Théorème"."""
    return _ACCENT.sub(lambda match: _letter(match[0]), text)


@lru_cache(maxsize=10_000)
def family(words: str) -> str | None:
    """The English word for a kind: "theorem" for "Satz", for "Main Theorem" and for "theoremBox"."""
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|^my|(box|env)$", " ", words).lower())
    found = [name for name, pattern in _FAMILIES.items() if any(map(pattern.fullmatch, parts))]
    return found[0] if found else None


@lru_cache(maxsize=10_000)
def is_kind(word: str) -> bool:
    return any(pattern.fullmatch(word.lower()) for pattern in _FAMILIES.values())


def is_environment(name: str) -> bool:
    """Whether a class may declare it as a statement. A plural, such as `conditions`, is a list."""
    return is_kind(name) and not re.search("(?<!i)s$", name)


def asserts(kind: str, environment: str = "") -> bool:
    """Whether it is a result. If its printed word is unknown, the name of its environment decides."""
    for words in kind, environment:
        if name := family(words):
            return name in _RESULTS
        if _ASSERTS_NOTHING.search(words.lower()):
            return False
    return True

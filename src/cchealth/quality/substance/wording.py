"""The words that the reading goes by. They are general English, and never one collection's phrases."""

import os
import re
from functools import cache

RARE, COMMON, LINKING, TIMING, TURNING, PRAISE, BROAD, UNFINISHED, ASIDE = b"rclwtvbu("
"""The classes of word, a byte each. An aside is no word, but a mark that a statement goes on: a bracket,
dash or semicolon, or a second sentence.
"""


# Whole sentences have these, and lists of topics don't.
_LINKING = """
the a an it its is are was were be been that this these those they them their then than there here has have
does do did which what each one any every at from as on by into no same other another can may will would
should
"""
# These link too. They often set a condition, but too often don't to count as one.
_TIMING = "when whenever where before after always once while"
# These mark a condition, a reason or a limit.
_TURNING = """
if unless otherwise because instead only never not don doesn isn cannot won until rather so but already
still even else without except since stop exactly must nothing anything itself whether means skip why wrong
silently
"""
# These praise work, and don't say how it is done.
_PRAISE = """
comprehensive appropriate appropriately practices expertise robust scalable seamless seamlessly proper
properly effective effectively effectiveness efficient efficiently optimal optimize optimized optimizing
ensure ensures ensuring leverage leveraging advanced modern various capabilities expert specializing
specialist excellence solutions intelligent powerful actionable insights maintainable maintainability
scalability thorough systematic systematically professional considerations provides providing enables
streamline holistic innovative methodologies methodology guidance assistance enhance enhanced enhancement
facilitate utilize sophisticated extensive essential
"""
# These name a whole field of work. A real instruction may well need one of them.
_BROAD = """
efficiency optimization strategies strategy strategic enterprise techniques automated automation management
opportunities industry standards principles compliance monitoring performance handling potential systems
processing operations infrastructure development communication procedures processes experience business
collaboration coordination recommendations metrics analytics integration integrations architecture
architectures frameworks implement implementing design designing best quality optimizations ready stakeholders
reliability
"""
# The frame of any description: “Use this skill when the user asks for …”.
_FRAMING = "and for with use you your user users skill agent command request asks"
_UNFINISHED = "todo tbd fixme wip xxx placeholder soon lorem ipsum consectetur eiusmod aliqua veniam"
# Conditions, reasons and limits in French, Spanish, Portuguese, Italian, German, Dutch, Polish, Czech,
# Turkish, Vietnamese, Indonesian, Russian and Ukrainian; and below, in Japanese, Chinese and Korean.
_TURNING_ABROAD = """
si sinon sauf parce car jamais pas seulement uniquement plutôt lorsque sino porque nunca solo sólo salvo
excepto senão não apenas somente caso altrimenti perché mai non soltanto invece wenn falls sonst weil nie
niemals nicht nur statt außer als anders omdat nooit niet alleen tenzij jeśli jeżeli ponieważ nigdy tylko
zamiast pokud jinak protože nikdy pouze eğer aksi çünkü asla yalnızca sadece yerine nếu vì không chỉ jika
kecuali karena jangan hanya если иначе потому никогда только вместо не нельзя якщо інакше ніколи лише
"""
_TURNING_UNSPACED = """
場合 なら ければ ない ため ので から、 のみ だけ 代わり 禁止 必ず 如果 若 否则 否則 除非 因为 因為
不要 不得 不能 不会 只 仅 僅 而不 必须 必須 경우 면, 않 때문 대신 금지 반드시 마세요 없으면 있으면
"""

# How vague words start in those languages. Many are shared, being borrowed.
_BROAD_ABROAD = """
optimi ottimi otimiz optymal оптим stratég estrateg estratég strategi стратеги performan rendimiento
desempenho efficac efficien eficien eficaz effizien effekti эффектив robust scalab escalab évolutif skalier
масштабир pratiques prácticas práticas pratiche praktiken практик approprié apropiad adecuad adequad
angemessen umfassend exhaustiv abrangente комплексн expertise qualit calidad qualidade качеств architect
arquite architek архитектур intégration integraci integraç интеграци gestion gestión gestão avancé avanzad
avançad modern 最適 包括的 効率 効果的 適切 高度な ベストプラクティス 戦略 品質 パフォーマンス アーキテクチャ
統合 専門 优化 優化 全面 高效 适当 適當 最佳实践 最佳實踐 策略 质量 性能 架构 架構 专业 專業 确保 確保 최적
포괄적 효율 효과적 적절 모범 전략 품질 성능 아키텍처 통합 전문
"""

# The particles and endings of whole sentences in Japanese, Chinese and Korean.
_LINKING_UNSPACED = "は が を に で だ る。 す。 是 了 把 在 就 都 这 该 은 는 을 를 다. 에"

SELF_OPENINGS = frozenset({b"this", b"the", b"you", b"your"})
SELF_DESCRIPTION = (
    rb"th(?:is|e) (?:skill|agent|command|plugin) (?:provides|enables|helps|allows|empowers|automates"
    rb"|activates|will|assists|leverages|offers) |you (?:are an?|re an?|excel|specialize|have deep) "
    rb"|your (?:expertise|focus|mission) "
)


@cache
def empty_words() -> frozenset[bytes]:
    """Those that are nobody's subject, however often they come up."""
    letters = [bytes([letter]) for letter in range(ord("a"), ord("z") + 1)]
    short = letters + [one + other for one in letters for other in letters]
    return frozenset(short + f"( ` {_LINKING} {_TIMING} {_TURNING} {_FRAMING}".encode().split())


@cache
def common_words() -> tuple[frozenset[bytes], frozenset[bytes]]:
    """Those that tell nothing of a subject, and the wider list of those that tell little."""
    with open(os.path.join(os.path.dirname(__file__), "common_words.txt"), "rb") as file:
        _, first, second = file.read().replace(b"\r", b"").split(b"\n\n")
    commonest = empty_words().union(f"{_PRAISE} {_BROAD}".encode().split(), first.split())
    return commonest, commonest.union(second.split())


@cache
def english_classes() -> dict[bytes, int]:
    """The class of each word that isn't rare."""
    classes = dict.fromkeys(common_words()[1], COMMON)
    lists = {LINKING: _LINKING, TIMING: _TIMING, TURNING: _TURNING, PRAISE: _PRAISE, BROAD: _BROAD}
    lists[UNFINISHED] = _UNFINISHED
    for word_class, listed in lists.items():
        classes.update(dict.fromkeys(listed.encode().split(), word_class))
    return classes | {bytes([ASIDE]): ASIDE}


@cache
def broad_words() -> frozenset[bytes]:
    """Those that make a heading broad. “Error handling” is a fair one."""
    return frozenset(f"{_PRAISE} {_BROAD}".encode().split()) - {b"handling"}


@cache
def foreign_classes() -> dict[bytes, int]:
    """English terms in another language's text are as common as they are in English."""
    english = LINKING, TIMING, PRAISE, BROAD
    classes = {word: COMMON if was in english else was for word, was in english_classes().items()}
    return classes | dict.fromkeys(_TURNING_ABROAD.encode().split(), TURNING)


@cache
def foreign_patterns() -> list[re.Pattern[str]]:
    """For the linking, turning and broad words that can't be looked up whole, in lower-case text."""
    lists = _LINKING_UNSPACED, _TURNING_UNSPACED, _BROAD_ABROAD
    return [re.compile("|".join(map(re.escape, each.split()))) for each in lists]

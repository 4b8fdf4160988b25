"""Of all the lists in an answer, chooses those that make up its ranking."""

import re
from dataclasses import replace

from ranking_pipeline.answers.lists import Pick, PickList, heads_award, most
from ranking_pipeline.answers.titles import is_name
from ranking_pipeline.answers.wording import Role

# A recap is recognised against this many of the first names, which keeps the work linear.
_REMEMBERED_NAMES = 50


def ranking_in(lists: list[PickList], refuses: bool) -> list[Pick]:
    lists = _joined(lists)
    # One heading alone is a pick where headings of its level are picks elsewhere.
    levels = {one.picks[0].node.line.level for one in lists if len(one.picks) > 1} - {0}
    lists = [one for one in lists if _could_rank(one, refuses, levels)]
    if not lists:
        return []
    main = _main_list(lists)
    picks = _picks_of(main)
    names = {name.casefold() for name in main.names}
    closed = False
    for later in lists[lists.index(main) + 1 :]:
        closing = later.role in (Role.RECAP, Role.ADVICE, Role.VERDICT) and later.role is not main.role
        closed = closed or closing
        if closing or (closed and later.role is not Role.MORE) or not _extends(main, later):
            continue
        # Beside a list of the same form, only the very same name is a repeat: "Pro" is not "Pro Plus".
        parallel = later.style == main.style and _is_labelled(later.picks[0]) == _is_labelled(main.picks[0])
        known = [] if parallel else [_words(pick.title.name) for pick in picks[:_REMEMBERED_NAMES]]
        picks += [
            pick
            for pick in _picks_of(later)
            if pick.title.name.casefold() not in names and not _is_known(pick.title.name, known)
        ]
        names.update(name.casefold() for name in later.names)
    return picks


def _joined(lists: list[PickList]) -> list[PickList]:
    """Numbering that runs on across headings makes one list."""
    joined: list[PickList] = []
    latest: dict[str, PickList] = {}
    for one in lists:
        earlier = latest.get(one.style) if one.numbered else None
        if earlier and one.picks[0].node.line.number == (earlier.picks[-1].node.line.number or 0) + 1:
            earlier.picks.extend(one.picks)
        else:
            joined.append(replace(one, picks=list(one.picks)))
            if one.numbered:
                latest[one.style] = joined[-1]
    return joined


def _could_rank(one: PickList, refuses: bool, levels: set[int]) -> bool:
    if one.role is Role.ASIDE or (len(one.names) < 2 and len(one.picks) > 2):
        return False
    if refuses and not _answers_anyway(one):
        return False
    if len(one.picks) > 1 or one.style in ("bullet", "row"):
        return True
    [pick] = one.picks
    if one.numbered:
        return pick.node.line.number == 1 or _is_labelled(pick)
    described = pick.node.line.level in levels or _is_described(pick)
    return one.named and (
        heads_award(one.parent) or _is_labelled(pick) or bool(pick.node.line.links) or described
    )


def _answers_anyway(one: PickList) -> bool:
    """Whether what follows "I can't" is a ranking after all, and not guesses or places to look."""
    return (
        one.named
        and one.role is not Role.ADVICE
        and (one.role is Role.PICKS or one.numbered or len(one.picks) > 2)
    )


def _main_list(lists: list[PickList]) -> PickList:
    first = min(lists, key=_doubt)
    words = [_words(name) for name in first.names[:_REMEMBERED_NAMES]]
    size, named = len(first.names), first.named
    for later in lists[lists.index(first) + 1 :]:
        if not later.numbered or later.role is Role.ADVICE:
            continue
        repeated = sum(_is_known(name, words) for name in later.names)
        fuller = len(later.names) > size and 2 * repeated > size
        in_detail = first.role is Role.RECAP and later.role is not Role.MORE and len(later.names) >= size
        after_teaser = not first.numbered and (fuller or (in_detail and later.named))
        after_discussion = later.role is Role.VERDICT and 2 * len(later.names) > size
        after_remarks = first.role is Role.NONE and later.role is Role.PICKS and later.named and not named
        if after_teaser or after_discussion or after_remarks:
            return later
    return first


def _doubt(one: PickList) -> int:
    """The first list of the least doubt is the main one."""
    if one.role is Role.ADVICE and not most(map(_is_described, one.picks)):
        return 3 if one.numbered else 5
    if not one.named and not one.numbered:
        return 4
    if one.role is Role.MORE or (one.role is Role.RECAP and len(one.picks) < 3):
        return 2
    bare = one.style in ("plain", "bullet") and not one.marked
    return int(bare and one.role is Role.NONE)


def _extends(main: PickList, later: PickList) -> bool:
    """Whether a later list adds picks: those of another category, or those that just missed the main list."""
    after_winner = len(main.picks) == 1 and later.numbered
    if later.role is Role.MORE or later.parent.line.number is not None or after_winner:
        return later.named
    if main.numbered and not later.numbered:
        return False
    if later.numbered and later.parent.role is Role.PICKS and not heads_award(later.parent):
        return False  # "Recommended frameworks" after the languages: a ranking of something else
    if later.style == main.style and later.parent.line.style == main.parent.line.style:
        return later.named or not is_name(main.picks[0].title.name)
    return later.named and (
        heads_award(later.parent) or _is_labelled(later.picks[0]) or bool(later.picks[0].node.line.links)
    )


def _is_described(pick: Pick) -> bool:
    return any(child.is_field for child in pick.node.children)


def _is_labelled(pick: Pick) -> bool:
    return pick.title.name != pick.node.title.name


def _picks_of(one: PickList) -> list[Pick]:
    if one.numbered:
        countdown = [pick.node.line.number for pick in one.picks] == list(range(len(one.picks), 0, -1))
        return one.picks[::-1] if countdown else list(one.picks)
    # With no numbers to go by, a list of names may take in a closing remark, or an award for one of them.
    named = one.named
    picks: list[Pick] = []
    plain: list[frozenset[str]] = []
    for pick in one.picks:
        if not _is_labelled(pick):
            plain.append(_words(pick.title.name))
        elif _is_known(pick.title.name, plain[:_REMEMBERED_NAMES]):
            continue
        if not (named and _is_remark(pick)):
            picks.append(pick)
    return picks


def _is_remark(pick: Pick) -> bool:
    return not (is_name(pick.title.name) or pick.title.marked or len(pick.title.name.split()) < 4)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w[\w+#]*", name.casefold()))


def _is_known(name: str, known: list[frozenset[str]]) -> bool:
    words = _words(name)
    return any(words and other and (words <= other or other <= words) for other in known)

"""Of all the lists in an answer, chooses those that make up its ranking."""

import re
from dataclasses import replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lists import Pick, PickList, most
from ranking_pipeline.answers.titles import is_label, is_name
from ranking_pipeline.answers.wording import Role

# A recap is recognised against this many of the first names, which keeps the work linear.
_REMEMBERED_NAMES = 50


def ranking_in(lists: list[PickList], refuses: bool) -> list[Pick]:
    lists = [one for one in _joined(lists) if _could_rank(one, refuses)]
    if not lists:
        return []
    main = _main_list(lists)
    picks = _picks_of(main)
    names = {name.casefold() for name in main.names}
    for later in lists[lists.index(main) + 1 :]:
        if not _extends(main, later):
            continue
        known = [_words(pick.title.name) for pick in picks[:_REMEMBERED_NAMES]]
        # Beside a list of the same form, only the very same name is a repeat: "Pro" is not "Pro Plus".
        loosely = later.style != main.style or later.role is Role.MORE or later.parent is main.parent
        for pick in _picks_of(later):
            name = pick.title.name
            if name.casefold() not in names and not (loosely and _is_known(name, known)):
                picks.append(pick)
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


def _could_rank(one: PickList, refuses: bool) -> bool:
    if one.role is Role.ASIDE or not most(pick.title.name for pick in one.picks) and len(one.names) < 2:
        return False
    if refuses and (one.role is Role.ADVICE or (one.role is not Role.PICKS and not one.named)):
        return False
    if one.style in ("plain", "bold", "heading") and len(one.picks) == 1 and not one.numbered:
        pick = one.picks[0]
        awarded = _is_award(one.parent.title.name) or pick.title.name != pick.node.title.name
        return one.named and (
            awarded or bool(pick.node.line.links) or any(child.is_field for child in pick.node.children)
        )
    return True


def _main_list(lists: list[PickList]) -> PickList:
    first = min(lists, key=_doubt)
    words = [_words(name) for name in first.names[:_REMEMBERED_NAMES]]
    for later in lists[lists.index(first) + 1 :]:
        if not later.numbered or later.role is Role.ADVICE:
            continue
        repeated = sum(_is_known(name, words) for name in later.names)
        # An order given after the discussion, or in full after a teaser, is the answer.
        fuller = (
            not first.numbered and len(later.names) > len(first.names) and 2 * repeated > len(first.names)
        )
        if fuller or (later.role is Role.VERDICT and 2 * len(later.names) > len(first.names)):
            return later
    return first


def _doubt(one: PickList) -> int:
    """The first list of the least doubt is the main one."""
    if one.role is Role.ADVICE:
        return 4 if one.numbered else 6
    if one.role is Role.RECAP:
        return 3 if one.named else 6
    if not one.named:
        return 1 if one.numbered else 5
    if one.role is Role.MORE:
        return 4
    plain = one.style in ("plain", "bullet") and not most(pick.title.marked for pick in one.picks)
    return 2 if plain and one.role is Role.NONE else 0 if one.role is not Role.NONE else 1


def _extends(main: PickList, later: PickList) -> bool:
    if later.role in (Role.RECAP, Role.ADVICE, Role.VERDICT) and later.role is not main.role:
        return False
    if main.named and not later.named:
        return False
    same_form = later.style == main.style and later.parent.line.style == main.parent.line.style
    awarded = _is_award(later.parent.title.name) and later.parent.line.style != "plain"
    if main.numbered and not later.numbered:
        return later.role is Role.MORE and later.named
    return same_form or (
        later.named and (awarded or later.role is Role.MORE or bool(later.picks[0].node.line.links))
    )


def _is_award(heading: str) -> bool:
    return is_label(heading) or bool(wording.MAYBE_LABEL.match(heading))


def _picks_of(one: PickList) -> list[Pick]:
    numbers = [pick.node.line.number or 0 for pick in one.picks]
    if one.numbered:
        return one.picks[::-1] if numbers == list(range(len(numbers), 0, -1)) else list(one.picks)
    # An unnumbered list of names may end in a remark, which is no place in the ranking.
    named = one.named
    return [
        pick
        for pick in one.picks
        if not named or is_name(pick.title.name) or pick.title.marked or len(pick.title.name.split()) < 4
    ]


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w[\w+#]*", name.casefold()))


def _is_known(name: str, known: list[frozenset[str]]) -> bool:
    words = _words(name)
    return any(words and other and (words <= other or other <= words) for other in known)

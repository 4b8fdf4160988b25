"""The words, in English and Chinese, by which an answer says what its parts are. No item's name belongs here."""

import re
from enum import Enum, auto


def _any_of(words: str) -> str:
    """A pattern for any of the comma-separated patterns, as whole words where the script has them."""
    choices = "|".join(" ".join(word.split()) for word in words.split(","))
    return rf"(?:(?<![a-z])|(?![a-z]))(?:{choices})(?:(?![a-z])|(?<![a-z]))"


def _words(words: str) -> re.Pattern[str]:
    return re.compile(_any_of(words), re.I)


class Role(Enum):
    """What a heading or an introducing sentence says of the list below it."""

    NONE = auto()
    PICKS = auto()
    VERDICT = auto()  # the final order, after a discussion
    MORE = auto()  # further picks, after the main list
    RECAP = auto()
    ADVICE = auto()  # the answer itself only where nothing else is
    ASIDE = auto()  # never the answer


# In order of precedence.
_ROLE_CUES = {
    Role.VERDICT: _words(
        "(?:final|overall|revised|corrected|updated) (?:ranking|order|list), (?:最终|综合)(?:排名|排序)"
    ),
    Role.ASIDE: _words(
        """^(?:sources?|references?|citations?|footnotes?|notes?|disclaimers?|caveats?|methodology)$, questions?,
        faqs?, further (?:reading|research), possible explanations, (?:to|i.d) avoid$, not recommended, where to (?:buy|find|shop), let me know,
        tell me, (?:could|can) you, would you like, if you (?:can )?(?:share|provide), narrow (?:it|this|things) down,
        参考(?:资料|来源|文献|链接), 来源$, 免责, 告诉我, 请提供, 不推荐, 购买渠道"""
    ),
    Role.RECAP: _words(
        """^(?:introduction|background|(?:detailed )?overview)$, summary, recap, conclusions?, verdict, bottom line, tl;?dr, in short, at a glance, comparison,
        explained, takeaways?, final (?:thoughts?|words?|recommendations?|picks?), quick (?:answer|picks?|take),
        which (?:one )?(?:should|to|is), 总结, 小结, 综上, 总之, 对比, 结论, 一览"""
    ),
    Role.ADVICE: _words(
        r"""factors?, criteria, considerations?, (?:things?|what|points?|features?|aspects?) (?:\w+ ){0,2}to \w+,
        look for, (?<!also )(?<!to )consider(?: the following| these|$), keep in mind, think about, pay attention, how (?:to|i|we), tips?,
        advice, guide$, checklist, steps, key features, what matters, depends on, weigh, you (?:can|could) try,
        i (?:suggest|recommend) you, 因素, 要点, 注意, 选购(?:建议|指南), 购[买车]建议, 如何, 怎么, 技巧, 贴士, 提示,
        标准, 维度, 以下几[点个方], 建议[您你]"""
    ),
    Role.MORE: _words(
        r"""honou?rable mentions?, (?:notable|special) mentions?, also (?:consider\w*|worth|good|great),
        runners?.up, alternatives?, others?, bonus, worth (?:a look|considering|mentioning), 其他, 其它, 备选, 此外"""
    ),
    Role.PICKS: _words(
        """best, top, picks?, options?, choices?, recommend(?:ed|ations?)?, rank(?:ed|ings?), (?:short)?list,
        contenders, favou?rites, 推荐, 排名, 排行, 榜单, 名单, 十大, 最佳, 首选"""
    ),
}
_PRESENTING = _words("here(?: are| is|.s), below (?:are|is), 以下是, 下面是")
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[A-Z])|[。！？](?=.)")


def introduces(paragraph: str) -> bool:
    """Whether a paragraph speaks of the list below it, and does not just happen to come before."""
    return paragraph.endswith((":", "：")) or len(paragraph) < 60 or bool(_PRESENTING.search(paragraph))


def role_of(heading: str) -> Role:
    sentence = _SENTENCE_END.split(heading[-300:])[-1].strip(" :：.。")
    cues = {role: cue for role, pattern in _ROLE_CUES.items() if (cue := pattern.search(sentence))}
    if presenting := _PRESENTING.search(sentence):
        # In "Given these factors, here are the top picks and a few tips", what is presented first counts.
        found = {role: pattern.search(sentence, presenting.end()) for role, pattern in _ROLE_CUES.items()}
        near = {
            role: cue.start() for role, cue in found.items() if cue and cue.start() < presenting.end() + 40
        }
        return min(near, key=near.__getitem__, default=Role.PICKS)
    return next(iter(cues), Role.NONE)


# Words that grade or group picks. A title made of these alone is a label, such as "Budget Pick".
_GRADING = _any_of(
    """best, top, overall, my, our, the, a, an, and, also, most, great, good, strong, solid, popular, default,
    budget, value, premium, luxury, cheap(?:est)?, affordable, mid, range, tier, high, end, entry, level, friendly,
    all, a?round(?:er)?, upgrade, splurge, editor.?s, runners?, up, winner, honou?rable, mentions?, bonus, rated,
    picks?, choices?, options?, alternatives?, recommend(?:ed|ations?), favou?rite, contenders?, others?,
    最佳, 综合, 首选, 次选, 备选, 推荐, 性价比, 之选, 之王, 高端, 中端, 入门, 旗舰, 预算, 品牌, 级, 款, 型"""
)
GRADE = re.compile(rf"(?:{_GRADING}[\W_]*+){{2,}}+$", re.I)
LABEL = re.compile(
    rf"""{GRADE.pattern}
    | (?:the\ )?(?:best|top|great|good|ideal|perfect)\ (?:for|if|under|with|on\ a|in|overall|budget|value|\d+)\b
    | .*\ (?:picks?|options?|alternatives?|tier|recommendations?)(?:$|\ for\ |\ under\ )
    | if\ you | (?:under|over|around|below)\ [~$€£]
    | (?:最佳|首选|次选|备选|推荐|适合|如果|追求|预算|性价比) | .*(?:之选|首选|推荐|梯队|价位|元以[上下内])$""",
    re.I | re.X,
)
# "Best Battery Life" is a label and "Best Buy" is a name: the titles around one decide.
_USES = _any_of(
    "gaming, business, work, travel, students?, families, beginners, professionals, 家用, 商务, 学生"
)
MAYBE_LABEL = re.compile(
    rf"(?:the |overall )?(?:best|top|most|for|easiest)\b|(?:{_GRADING}|{_USES})$|最|.* (?:choice|champion|king)$",
    re.I,
)
CATEGORY = re.compile(
    _any_of(
        "brands, models, tools, apps, products, languages, teams, users, categories, 品牌, 类, 系, 阵营, 市场"
    )
    + "$",
    re.I,
)

NAME_FIELD = _words(
    """name, title, product, model, item, pick, top pick, best (?:pick|choice|option), winner, recommendation,
    recommended, choice, option, tool, app, software, platform, language, book, restaurant, place, company, brand,
    (?:product|model|brand|item) name, 名称, 名字, 书名, 产品, 型号, 车型, 作品, 店名, 公司, 品牌, 品牌名称, 产品名称, 推荐"""
)
GROUPING_FIELD = _words(
    "category, needs?, priority, scenario, goal, situation, if you, budget, award, 类别, 需求, 场景, 预算"
)
RANK_FIELD = _words(r"rank(?:ing)?, position, order, no\.?, number, #, 排名, 名次, 序号, 排序")
ADDRESS_FIELD = _words("(?:street )?address, location, 地址, 位置")
CAPACITY_FIELD = _words("capacity, size, volume, 容量, 尺寸")
# What is said about a pick, or weighed in choosing one.
FIELD = _words(
    r"""(?:key |main |notable |standout |special )?(?:pros?|cons?|features?|strengths?|weakness(?:es)?|benefits?
    |advantages?|disadvantages?|drawbacks?|downsides?|highlights?|specs?|specifications?|limitations?|trade.?offs?),
    pros (?:and|&) cons, price(?: range)?, pricing, cost, noise(?: level)?, quality, durability, reliability, warranty,
    performance, (?:energy )?efficiency, battery(?: life)?, weight, materials?, design, comfort, ease of use, type,
    (?:street )?address, location, hours, phone, website, capacity, size, rating, score, author, genre,
    why(?: .{1,40})?, reasons?, reasoning, rationale, description, details?, overview, use cases?, examples?,
    (?:best|great|good|ideal|perfect|known) (?:for|if), notes?, (?:pro )?tip, source, ingredients, must.try,
    优点, 缺点, 优势, 劣势, 特点, 特色, 亮点, 价格, 售价, 噪音, 质量, 性能, 续航, 售后, 地址, 位置, 容量, 尺寸, 作者, 简介,
    (?:推荐|上榜)?理由, 原因, 评分, 人均, 适合人群, 代表(?:车型|产品|作品?), 注意?, 备注, 说明"""
)
PLACEHOLDER = _words(
    r"""n/?a, none, null, unknown, tbd, not (?:available|applicable|found), no (?:data|results?), \.\.\., …, [-–—?]+,
    <?(?:item |product |brand )?name>?, string, 无, 暂无, 未知"""
)

REFUSAL = re.compile(
    r"""\b(?:I|we)(?:['’]m|\ am|\ are)?\ (?:really\ |simply\ |currently\ |therefore\ )?
        (?:can(?:not|['’]t)|could(?:\ not|n['’]t)|won['’]t|will\ not|unable|not\ (?:able|aware|familiar)
        |have\ no|do(?:\ not|n['’]t)\ (?:have|know|recogni[sz]e)|must\ decline)
        (?!\ personal)
    | \b(?:isn['’]t|not)\ [\w\ ]{1,30}\ I\ (?:recogni[sz]e|know)\b | n['’o]t\ (?:appear|seem)\ to\ exist
    | \b(?:cannot|can['’]t|unable\ to)\ (?:rank|provide|recommend|answer|help)
    | \b(?:no|not\ enough|insufficient)\ (?:reliable\ )?(?:data|information)\b | \bI(?:['’]m|\ am)\ sorry
    | 抱歉 | 对不起 | 我(?:目前|暂时)?(?:无法|不能|没有) | 无法(?:提供|回答|给出|排名|推荐)""",
    re.I | re.X,
)
SENTENCE_START = _words(
    """i (?:am|have|can|cannot|do|would|hope|recommend|suggest), i['’](?:m|d|ve), (?:it|this|that|there|here)['’]s,
    (?:it|this|that|there|here|these|they|we|you) (?:is|are|was|has|have|can|will|may|should|depends),
    (?:do|are|would) you, let me, please, sorry, unfortunately, however, sure, certainly, of course, absolutely,
    以下, 这些, 希望[这以对], 请, 好的, 当然, 抱歉, 以上"""
)
# Where "Miele is quiet" stops being a name.
VERB = _words(
    """is, are, has, offers, provides, delivers, remains, makes, stands, comes, excels, leads, takes, combines,
    features, gives, works, wins, can, tops, earns, ranks"""
)

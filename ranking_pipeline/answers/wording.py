"""The words, in English and Chinese, by which an answer says what its parts are. Never an item's name."""

import re
from enum import Enum, auto


def _any_of(words: str) -> str:
    """A pattern for any of the comma-separated patterns, as whole words where the script has them."""
    choices = "|".join(" ".join(word.split()) for word in re.split(r",\s", words))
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
        """^(?:sources?|references?|citations?|footnotes?|notes?|disclaimers?|caveats?|methodology)$,
        questions?, faqs?, further (?:reading|research), possible explanations, (?:to|i.d) avoid$,
        (?:not|less) (?:recommended|suitable), where to (?:buy|find|shop), let me know, tell me,
        (?:could|can) you, would you like, if you (?:can )?(?:share|provide), narrow (?:it|this|things) down,
        参考(?:资料|来源|文献|链接), 来源$, 免责, 告诉我, 请提供, 不推荐, 购买渠道"""
    ),
    Role.RECAP: _words(
        """^(?:introduction|background|(?:detailed )?overview)$, summary, recap, conclusions?, verdict,
        bottom line, my take, tl;?dr, in short, at a glance, comparison, explained, takeaways?,
        final (?:thoughts?|words?|recommendations?|picks?), quick (?:answer|picks?|take),
        which (?:one )?(?:should|to|is), 总结, 小结, 综上, 总之, 对比, 结论, 一览"""
    ),
    Role.ADVICE: _words(
        r"""factors?, criteria, considerations?, (?:things?|what|points?|features?) (?:\w+ ){0,2}to \w+,
        look for, (?<!also )(?<!to )consider(?: the following| these|$), keep in mind, think about,
        pay attention, how (?:to|i|we), tips?, advice, guide$, checklist, steps, approach$, ^example,
        accessories, key features, what matters, depends on$, weigh, you (?:can|could) try,
        i (?:suggest|recommend) you, 因素, 要点, 注意, 选购(?:建议|指南), 购[买车]建议, 如何, 怎么,
        技巧, 贴士, 提示, 标准, 维度, 以下几[点个方], 建议[您你]"""
    ),
    Role.MORE: _words(
        r"""(?:honou?rable|notable|special) mentions?, also (?:consider\w*|worth|good|great), runners?.up,
        alternatives?, others?, bonus, worth (?:a look|considering|mentioning), 其他, 其它, 备选, 此外"""
    ),
    Role.PICKS: _words(
        """best, top, picks?, options?, choices?, recommend(?:ed|ations?)?, rank(?:ed|ings?), (?:short)?list,
        contenders, favou?rites, 推荐, 排名, 排行, 榜单, 名单, 十大, 最佳, 首选"""
    ),
}
_PRESENTING = _words("here(?: are| is|.s), below (?:are|is), 以下是, 下面是")
# What is presented is named within this many characters.
_PRESENTED_CHARS = 40
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[A-Z])|[。！？](?=.)")


def introduces(paragraph: str) -> bool:
    """Whether a paragraph speaks of the list below it, and does not just happen to come before."""
    return paragraph.endswith((":", "：")) or len(paragraph) < 60 or bool(_PRESENTING.search(paragraph))


def role_of(heading: str) -> Role:
    sentence = _SENTENCE_END.split(heading[-300:])[-1].strip(" :：.。")
    if not (presenting := _PRESENTING.search(sentence)):
        return next((role for role, cue in _ROLE_CUES.items() if cue.search(sentence)), Role.NONE)
    # In "Given these factors, here are the top picks and a few tips", what is presented first counts.
    found = {role: cue.search(sentence[presenting.end() :]) for role, cue in _ROLE_CUES.items()}
    near = {role: cue.start() for role, cue in found.items() if cue and cue.start() < _PRESENTED_CHARS}
    return min(near, key=near.__getitem__, default=Role.PICKS)


_GRADING = _any_of(
    """best, top, overall, my, our, the, a, an, and, also, most, great, good, strong, solid, popular, default,
    budget, value, premium, luxury, cheap(?:est)?, affordable, mid, range, tier, high, end, entry, level,
    friendly, all, a?round(?:er)?, upgrade, splurge, editor.?s, runners?, up, winner, honou?rable, mentions?,
    bonus, rated, picks?, choices?, options?, alternatives?, recommend(?:ed|ations?), favou?rite, contenders?,
    others?, 最佳, 综合, 首选, 次选, 备选, 推荐, 性价比, 之选, 之王, 高端, 中端, 入门, 旗舰, 预算, 品牌,
    级, 款, 型"""
)
_USES = _any_of("gaming, business, work, travel, students?, families, beginners, 家用, 商务, 学生")
# A title of grading words alone, such as "Budget Pick".
GRADE = re.compile(rf"(?:{_GRADING}[\W_]*+){{2,}}+$", re.I)
LABEL = re.compile(
    rf"""{GRADE.pattern}
    | (?:the\ )?(?:best|top|great|good|ideal|perfect)\ (?:for|if|under|on\ a|in|overall|budget|value|\d+)\b
    | .*\ (?:picks?|options?|alternatives?|tier|recommendations?)(?:$|\ for\ |\ under\ )
    | if\ you | (?:under|over|around|below)\ [~$€£]
    | 最佳|首选|次选|备选|推荐|适合|如果|追求|预算|性价比
    | .*(?:之选|首选|推荐|梯队|价位|元以[上下内])$""",
    re.I | re.X,
)
# "Best Battery Life" is a label and "Best Buy" is a name: the titles around one decide.
MAYBE_LABEL = re.compile(
    rf"""(?:the\ |overall\ )?(?:best|top|most|for|easiest)\b | 最
    | (?:{_GRADING}|{_USES})$ | .*\ (?:choice|champion|king)$""",
    re.I | re.X,
)
# What a pick may win on. These are labels only where a name follows each line's colon.
MERIT = _words(
    """silence, quiet(?:est|ness), speed, value, longevity, simplicity, safety, portability,
    versatility, style, (?:cheap|fast|light|long|safe|simpl|small|strong|tough)est, [a-z]+iest,
    静音, 耐用, 便宜, 省电, 安全, 轻便, 颜值"""
)
CATEGORY = _words(
    "(?:brands|models|tools|apps|products|languages|teams|users|categories)$, (?:品牌|类|系|阵营|市场)$"
)

NAME_FIELD = _words(
    """name, title, product, model, item, pick, top pick, best (?:pick|choice|option), winner, recommendation,
    recommended, choice, option, tool, app, software, platform, language, book, restaurant, place, company,
    brand, (?:product|model|brand|item) name, (?:品牌|产品)?名称, 名字, 书名, 产品, 型号, 车型, 作品, 店名,
    公司, 品牌, 推荐"""
)
GROUPING_FIELD = _words(
    "category, needs?, priority, scenario, goal, situation, if you, budget, award, 类别, 需求, 场景, 预算"
)
RANK_FIELD = _words(r"rank(?:ing)?, position, order, no\.?, number, #, 排名, 名次, 序号, 排序")
ADDRESS_FIELD = _words("(?:street )?address, location, 地址, 位置")
_MERITS = _any_of(
    """pros?, cons?, features?, strengths?, weakness(?:es)?, benefits?, (?:dis)?advantages?, drawbacks?,
    downsides?, highlights?, specs?, specifications?, limitations?, trade.?offs?"""
)
# What is said about a pick, or weighed in choosing one.
FIELD = _words(
    rf"""(?:key |main |notable |standout |special )?{_MERITS}, pros (?:and|&) cons, price(?: range)?, pricing,
    cost, noise(?: level)?, quality, durability, reliability, warranty, performance, (?:energy )?efficiency,
    battery(?: life)?, weight, materials?, design, comfort, ease of use, type, (?:street )?address, location,
    hours, phone, website, capacity, size, rating, score, author, genre, why(?: .+)?, reasons?, reasoning,
    rationale, description, details?, overview, use cases?, examples?, notes?, (?:pro )?tip, source,
    (?:best|great|good|ideal|perfect|known) (?:for|if), ingredients, must.try,
    优点, 缺点, 优势, 劣势, 特点, 特色, 亮点, 价格, 售价, 噪音, 质量, 性能, 续航, 售后, 地址, 位置, 容量,
    尺寸, 作者, 简介, (?:推荐|上榜)?理由, 原因, 评分, 人均, 适合人群, 代表(?:车型|产品|作品?), 注意?,
    备注, 说明"""
)
PLACEHOLDER = _words(
    r"""n/?a, none, null, unknown, tbd, not (?:available|applicable|found), no (?:data|results?), \.\.\., …,
    [-–—?]+, <?(?:item |product |brand )?name>?, string, 无, 暂无, 未知"""
)

REFUSAL = _words(
    r"""(?:i|we) (?:\w+ly )?(?:can(?:not|['’]t)|could(?: not|n['’]t)|won['’]t|will not|must decline),
    (?:i|we) (?:have no|do(?: not|n['’]t) (?:have|know|recogni[sz]e))(?! personal),
    i(?:['’]m| am) (?:unable|sorry|not (?:able|aware|familiar)),
    (?:isn['’]t|not) [\w ]{1,30} i (?:recogni[sz]e|know), (?:not|doesn['’]t) (?:appear|seem) to exist,
    (?:cannot|can['’]t|unable to) (?:rank|provide|recommend|answer|help),
    (?:no|not enough|insufficient) (?:reliable )?(?:data|information),
    抱歉, 对不起, 我(?:目前|暂时)?(?:无法|不能|没有), 无法(?:提供|回答|给出|排名|推荐)"""
)
SENTENCE_START = _words(
    """i (?:am|have|can|cannot|do|would|hope|recommend|suggest), i['’](?:m|d|ve),
    (?:it|this|that|there|here)['’]s, (?:do|are|would) you,
    (?:it|this|that|there|here|these|they|we) (?:is|are|was|has|have|can|will|may|should|depends),
    let me, please, sorry, unfortunately, however, sure[!,], certainly, of course, absolutely,
    以下, 这些, 希望[这以对], 请[问告注提], 好的, 当然, 抱歉, 以上"""
)
# How prose puts a name forward, or warns against it. These keep their case: a capital marks the name.
RECOMMENDING = (
    r"\b(?:recommend|suggest|[Gg]o\ (?:with|for)|(?:pick|choice|favou?rite)\ (?:is|would\ be)|followed\ by)"
)
RECOMMENDING_IN_CHINESE = (
    "(?:首推|首选|推荐|其次|然后|最后(?=是)|可以考虑(?=\\w{1,6}[A-Z\\d]))(?:的?是|购买|选择|使用)?+"
)
PRAISE = (
    r"(?:best|better|most|top|great|excellent|superb|solid|ideal|\w+iest|(?:cheap|quiet|fast|simpl)est)\b"
)
PRONOUN = (
    "(?:I|It|This|That|These|Those|They|There|Here|Which|What|Each|Both|Either|Neither|One|Your?|My|The)"
)
WARNING = _words("not, never, \\w+n['’]t, avoid, 不推荐, 不建议, 不要")
# Where "Miele is quiet" stops being a name.
VERB = _words(
    """is, are, has, offers, provides, delivers, remains, makes, stands, comes, excels, leads, takes,
    combines, features, gives, works, wins, can, tops, earns, ranks"""
)

"""Noticing that an answer speaks of a search, or of reading a page, that did not happen.

These are set phrases in the first person, in a few languages. Other wordings go unnoticed.
"""

import re
from collections.abc import Sequence

from sidecar.protocol.base import Notice

_I_HAVE = r"\b (?:I|we) (?:['’]ve|\ have|\ had)? (?:\ (?:just|also|already|quickly|now))? \ "
_WEB = r"(?:online|(?:on\ )?the\ (?:web|internet))"
_SEARCH = re.compile(rf"""(?ix)
    {_I_HAVE} (?:
        googled | looked\ (?:it|this|that)\ up
      | (?:searched|browsed|looked|checked|found\ (?:it|this|that|these))\ {_WEB}
      | searched (?:\ and\b|\ for\ (?:it|this|that|information)\b|[.,:])
      | searched\ for\ (?:[\w"'-]++\ ){{1,6}} {_WEB}
      | (?:did|done|ran|run|performed|conducted)\ (?:an?|some)\ (?:quick\ )?
            (?:(?:web|online|internet|google)\ )?search\b(?!\ (?:of|in|through|over|across)\b) )
  | \b (?:according\ to|based\ on|from|after)\ (?:my\ (?:quick\ |web\ |online\ ){{0,2}}search
        | (?:a|the)\ (?:quick\ )?(?:web|online|internet)\ search | the\ search\ results)
  | \b after\ searching\ {_WEB}
  | \b (?:my\ (?:quick\ )?search|(?:web|online|internet)\ search|(?:my|the)\ (?:web\ )?search\ results)
        \ (?:shows?|showed|found|indicates?|says?|suggests?|reveal(?:s|ed)?|turned\ up)\b
  | \b (?:ich\ habe|habe\ ich)\ (?:\w++\ ){{0,3}}(?:im\ (?:internet|web|netz)|online)\ (?:\w++\ ){{0,4}}
        (?:gesucht|recherchiert|nachgesehen) | \b laut\ meiner\ (?:web|internet)?(?:suche|recherche)
  | \b (?:busqué|he\ buscado)\ en\ (?:internet|la\ web|línea) | \b según\ mi\ búsqueda
  | \b j['’]ai\ (?:re)?cherché\ (?:sur\ (?:internet|le\ web)|en\ ligne)
  | \b ho\ cercato\ (?:online|su\ internet|sul\ web) | \b pesquisei\ (?:online|na\ (?:internet|web))
  | \b я\ (?:по)?искала?\ в\ (?:интернете|сети)
  | 我(?:已经?|刚刚?)?(?:在网上|上网|联网)(?:搜索?|查)[了过到] | 根据我的搜索
  | (?:ウェブ|ネット)で(?:検索し|調べ)(?:まし)?た
""")
_READING = re.compile(rf"""(?ix)
    {_I_HAVE} (?:read|opened|fetched|visited|checked|looked\ at)\ (?:the|this|that|your)\ (?:\w++\ )?
        (?:page|webpage|website|site|link|url)\b
  | \b after\ (?:reading|visiting|fetching)\ (?:the|this|that)\ (?:page|webpage|website)\b,\ I\b
  | \b ich\ habe\ die\ (?:web)?seite\ (?:gelesen|geöffnet|besucht) | \b (?:leí|he\ leído)\ la\ página
  | \b j['’]ai\ (?:lu|consulté)\ la\ page | \b ho\ letto\ la\ pagina | \b li\ a\ página
  | \b я\ прочитала?\ страницу | 我(?:已经?)?(?:阅读|读|打开|访问)了(?:这个|该)?(?:网页|页面)
  | ページを読みました
""")
_QUOTED = re.compile(r'`[^`]*`|"[^"]{0,300}"|“[^“”]{0,300}”')

_CLAIMED_SEARCH = Notice(
    code="claimed_search", message="The answer mentions a search, but no search was run."
)
_CLAIMED_READ = Notice(
    code="claimed_read", message="The answer mentions reading a page, but no page was read."
)


def false_reports(sentences: Sequence[str], *, searched: bool, read_page: bool) -> list[Notice]:
    own_words = [_QUOTED.sub(" ", sentence) for sentence in sentences]
    actions = ((searched, _SEARCH, _CLAIMED_SEARCH), (read_page, _READING, _CLAIMED_READ))
    return [
        notice for happened, phrase, notice in actions if not happened and any(map(phrase.search, own_words))
    ]

"""Languages and countries, as people write them."""

from typing import NamedTuple

from sidecar.protocol.search import Filters


def codes(text: str) -> frozenset[str]:
    return frozenset(text.split())


# ISO 3166-1. A vendor that checks the code would refuse the whole search for any other.
_COUNTRIES = codes("""
    ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn bo bq br bs bt bv
    bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee eg eh er es
    et fi fj fk fm fo fr ga gb gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu id ie
    il im in io iq ir is it je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc li lk lr ls lt lu lv ly
    ma mc md me mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na nc ne nf ng ni nl no np nr nu
    nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd se sg sh si sj sk sl sm
    sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn to tr tt tv tw tz ua ug um us uy uz va vc ve
    vg vi vn vu wf ws ye yt za zm zw
""")


class Language(NamedTuple):
    """In lower case. Chinese always has a `country`, which tells its script: `cn` is the simplified one."""

    code: str
    country: str | None


def language_of(filters: Filters) -> Language | None:
    if filters.language is None:
        return None
    code, *subtags = filters.language.strip().lower().replace("_", "-").split("-")
    country = next(filter(None, map(_country, subtags)), None)
    if code != "zh":
        return Language(code, country)
    country = country or country_of(filters)
    if "hans" not in subtags and (country in ("tw", "hk", "mo") or "hant" in subtags):
        return Language(code, "hk" if country == "hk" else "tw")
    return Language(code, "cn")


def country_of(filters: Filters) -> str | None:
    """The region filter in lower case, if it is a country."""
    return _country(filters.region.lower()) if filters.region else None


def _country(code: str) -> str | None:
    if code == "uk":
        return "gb"
    return code if code in _COUNTRIES else None

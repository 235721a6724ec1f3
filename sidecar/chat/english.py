"""What the checks know of English. Other languages are compared word for word."""


def _words(text: str) -> list[str]:
    return text.split()


FUNCTION_WORDS = frozenset(
    _words("""
    a about according across actually after again against ago all almost along already also although always
    am among an and another any approximately are aren around as at based be because been before being below
    between both but by can cannot could couldn current currently did didn do does doesn doing don done down
    due during each either else even ever every for from further get gets given got had has hasn have having
    he her here him his how however i if in include includes including indeed information into is isn it its
    itself just known let like made make makes many may me might more most much must my nearly neither no
    nor not now of off on once only onto or other our out over overall own per please provided really result
    results roughly said same say says search several shall she should since so some source sources
    specifically states still such than that the their them then there therefore these they this those
    though through thus to too total under until up upon us use used uses using very via was wasn we well
    were what when where whether which while who whom whose why will with within without would yes yet you
    your
    """)
)

MONTHS = _words("january february march april may june july august september october november december")

_COUNTING = _words("one two three four five six seven eight nine ten eleven twelve")
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
NUMBERS = {word: str(n) for n, word in enumerate(_COUNTING, 1)} | {
    word: str(10 * n) for n, word in enumerate(_TENS, 2)
}

SYNONYMS = [
    *([month, month[:3]] for month in MONTHS),
    *map(
        _words,
        """
        cost price fee fare charge pay paid
        ceo chief executive
        latest newest new recent
        """.strip().splitlines(),
    ),
]
